// The classes, to add, describe, rename and merge; and groups in the pile, to find classes among.
import { button, byId, element, faint, fill } from "../elements.js";
import { tr, trn } from "../messages.js";
import { lookFor } from "./labelling.js";
import { post, refresh, status } from "./project.js";

const KEYWORDS_OF_A_GROUP = 6;
let groups = [];
let drawn; // what the lists show, so that they are not redrawn under the user's hands

const rowCount = (count) => trn("{count:,} row", "{count:,} rows", { count });

async function change(action, label, value = "") {
  const isDone = await post("classes", { action, label, value });
  if (!isDone) drawn = null;
  await refresh();
  draw();
  return isDone;
}

export function draw() {
  const wanted = JSON.stringify([status.classes, document.documentElement.lang]);
  if (drawn === wanted || (drawn && document.activeElement.matches("#class-list input"))) return;
  drawn = wanted;
  fill(byId("class-list"), status.classes.map(classLine));
  drawGroups();
}

function field(value, hint, onchange) {
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && event.target.blur();
  return element("input", { value, title: value, placeholder: hint, ariaLabel: hint, onchange, onkeydown });
}

function classLine({ label, description, rows }) {
  const merge = element("select", { className: "quiet", ariaLabel: tr("Merge into…") }, element("option", { value: "" }, tr("Merge into…")));
  // Filled when it is reached: hundreds of classes would otherwise each list all the others.
  merge.onfocus = merge.onpointerenter = () => {
    const others = merge.length > 1 ? [] : status.classes.filter((other) => other.label !== label);
    merge.append(...others.map((other) => element("option", { value: other.label }, other.label)));
  };
  const question = (other) => tr("Make every row of “{label}” a row of “{other}”? This cannot be undone.", { label, other });
  merge.onchange = () => (confirm(question(merge.value)) ? change("merge", label, merge.value) : (merge.value = ""));
  return element(
    "li",
    {},
    field(label, tr("Name of the class"), ({ target }) => change("rename", label, target.value)),
    field(description, tr("Keywords"), ({ target }) => change("describe", label, target.value)),
    element(
      "span",
      { className: "actions" },
      faint(rowCount(rows)),
      button(tr("Find more"), () => lookFor({ label }, (left) => tr("Rows that may be {label}: {left:,}", { label, left }))),
      rows ? merge : button(tr("Remove"), () => change("remove", label)),
    ),
  );
}

function drawGroups() {
  fill(byId("group-list"), groups.map(groupLine));
}

function groupLine(group) {
  const { size, terms, examples } = group;
  const name = element("input", { value: group.name ?? terms[0] ?? "", required: true, ariaLabel: tr("Name of the class") });
  name.oninput = () => (group.name = name.value);
  const form = element("form", { className: "inline" }, name, element("button", { className: "quiet" }, tr("Add as a class")));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const known = status.classes.find(({ label }) => label === name.value.trim());
    const keywords = [known?.description ?? "", ...terms.slice(0, KEYWORDS_OF_A_GROUP)].join(" ").trim();
    if (!(await change(known ? "describe" : "add", name.value, keywords))) return;
    groups = groups.filter((other) => other !== group);
    drawGroups();
  };
  return element(
    "li",
    {},
    element("p", { className: "chips" }, element("b", {}, rowCount(size)), terms.map((term) => element("span", { className: "chip" }, term))),
    element("ul", { className: "faint" }, examples.slice(0, 3).map((example) => element("li", {}, example))),
    form,
  );
}

byId("new-class").onsubmit = async (event) => {
  event.preventDefault();
  const [name, keywords] = event.target.elements;
  const typed = [name.value, keywords.value];
  event.target.reset(); // at once, so that the next class can be typed while this one is saved
  name.focus();
  const isAdded = await change("add", ...typed);
  if (!isAdded && !name.value && !keywords.value) [name.value, keywords.value] = typed;
};

byId("discovering").onsubmit = async (event) => {
  event.preventDefault();
  byId("discover").disabled = true;
  groups = (await post("discover", { groups: byId("group-count").valueAsNumber || null }))?.groups ?? groups;
  byId("discover").disabled = false;
  drawGroups();
};
