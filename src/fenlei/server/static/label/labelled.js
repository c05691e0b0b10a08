// What is labelled or skipped, to look through and to change.
import { button, byId, element, faint, fill } from "../elements.js";
import { message, tr } from "../messages.js";
import { lookFor } from "./labelling.js";
import { person, post, refresh, status } from "./project.js";

const [ALL, SKIPPED] = ["all", "skipped"];
const HOW_CHOSEN = {
  random: message("drawn at random"),
  uncertain: message("picked by the model"),
  searched: message("searched for"),
  imported: message("brought in"),
};
const filter = byId("filter-class");
let rows = null;
let latest = 0;

export const open = () => list(0);

async function list(start) {
  const own = ++latest;
  const label = filter.value.startsWith("=") ? filter.value.slice(1) : null;
  const answer = await post("labelled", { label, skipped: filter.value === SKIPPED, query: byId("filter-words").value, start });
  if (!answer || own !== latest) return;
  rows = [...(start ? rows : []), ...answer.rows];
  byId("more").hidden = !answer.more;
  draw();
}

export function draw() {
  const chosen = filter.value;
  const options = [
    [ALL, `${tr("All classes")} (${status.labelled})`],
    ...status.classes.map(({ label, rows }) => [`=${label}`, `${label} (${rows})`]),
    [SKIPPED, `${tr("Skipped")} (${status.skipped})`],
  ];
  if (document.activeElement !== filter) {
    fill(filter, options.map(([value, words]) => element("option", { value, selected: value === chosen }, words)));
  }
  fill(byId("listed"), rows?.length === 0 ? faint(tr("There are no such rows."), "li") : rows?.map(line));
}

function line({ id, text, labels, chosen, time }) {
  const change = () => lookFor({ id }, () => tr("Changing a label"), { back: "labelled", labels });
  const clear = async () => {
    if (!(await post("answer", { person, id, action: "clear" }))) return;
    refresh();
    list(0);
  };
  const names = labels?.length === 0 ? [tr("None of the classes")] : labels ?? [];
  const when = new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "short", timeStyle: "short" });
  return element(
    "li",
    {},
    element("p", {}, text),
    element(
      "p",
      { className: "actions" },
      names.map((name) => element("span", { className: "badge accepted" }, name)),
      faint(`#${id} · ${tr(HOW_CHOSEN[chosen])} · ${when}`),
      button(tr("Change"), change),
      button(tr("Put back"), clear),
    ),
  );
}

byId("filter").onsubmit = (event) => event.preventDefault();
byId("filter").oninput = open;
byId("more").onclick = () => list(rows.length);
