import { newest } from "./calls.js";
import { byId, chip, element, faint, fill, marked } from "./elements.js";
import { say } from "./wording.js";

const CANDIDATES = 5;
const ask = newest((response) => response.json());
let model, inputs, record, answer;

export function use(chosen) {
  [model, answer] = [chosen, null];
  const alone = model.text.length === 1 && !model.numbers.length && !Object.keys(model.categories).length;
  const blank = (tag) => hinted(element(tag, { value: "" }), tag === "option" ? "say" : "hint", "unknown");
  const options = (values) => values.map((value) => element("option", { value }, value));
  const category = (name, values) =>
    model.partly_listed.includes(name) ? blank("input") : element("select", {}, blank("option"), options(values));
  const texts = model.text.map((name) => [name, hinted(element("textarea", { rows: alone ? 10 : 3 }), "hint", "textHint")]);
  const attributes = [
    ...model.numbers.map((name) => [name, Object.assign(blank("input"), { inputMode: "decimal" })]),
    ...Object.entries(model.categories).map(([name, values]) => [name, category(name, values)]),
  ];
  const title = (name) => (name === "text" ? hinted(element("span"), "say", "text") : element("span", {}, name));
  const labelled = (pairs) => pairs.map(([name, input]) => element("label", {}, title(name), input));
  fill(byId("fields"), labelled(texts), element("div", { className: "grid" }, labelled(attributes)));
  inputs = [...texts, ...attributes];
}

function hinted(node, how, key) {
  node.dataset[how] = key;
  return node;
}

byId("record").onsubmit = async (event) => {
  event.preventDefault();
  const [asked, sent] = [model, Object.fromEntries(inputs.map(([name, input]) => [name, input.value]))];
  const path = `api/models/${encodeURIComponent(model.name)}/classify`;
  const got = await ask(path, { record: sent, top: CANDIDATES, explain: true });
  if (asked !== model) return;
  [record, answer] = [sent, got];
  draw();
};

byId("record").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("record").requestSubmit();
};

export function draw() {
  if (!answer) return fill(byId("answer"), faint(say("noAnswerYet"), "p"));
  const badge = element("span", { className: `badge ${answer.status}` }, say(answer.status));
  const remark = [answer.reason && say(answer.reason), answer.problem].filter(Boolean).map((line) => faint(line, "p"));
  if (answer.predicted === null) return fill(byId("answer"), badge, faint(say("noEvidenceHelp"), "p"), remark);
  const [labels, names] = [[answer.predicted].flat(), [answer.name].flat()];
  const verdict = labels.map((label, at) => element("strong", {}, titled(label, names[at])));
  const { terms = [], neighbours = [], path = [], columns = [] } = answer.explanation ?? {};
  const passages = Object.entries(answer.marks).filter(([, spans]) => spans.length);
  fill(
    byId("answer"),
    element("p", { id: "verdict" }, labels.length ? verdict : element("strong", {}, say("noClass")), badge),
    remark,
    part("candidates", answer.candidates, "ol", (one) => candidate(one, labels.includes(one.label))),
    part("decidingWords", passages, "div", ([name, spans]) => element("p", { className: "passage" }, marked(record[name], spans))),
    part("decidingValues", inputs.length > model.text.length ? terms : [], "p", ({ term, weight }) => chip(term, weight)),
    part("decidingValues", columns, "p", ({ column, value, share }) => chip(value === null ? column : `${column} = ${value}`, share)),
    part("path", path, "ol", (step) => element("li", {}, step)),
    part("neighbours", neighbours, "ol", ({ id, labels, similarity }) =>
      element("li", {}, id === null ? "" : `#${id} `, `${labels.join(", ")} `, faint(similarity.toFixed(2))),
    ),
  );
}

const titled = (label, name) => (name ? `${label} ${name}` : label);

function part(title, items, tag, show) {
  return items.length > 0 && [element("h2", {}, say(title)), element(tag, { className: title }, items.map(show))];
}

function candidate({ label, name, probability }, chosen) {
  return element(
    "li",
    { className: chosen ? "chosen" : "" },
    element("span", {}, titled(label, name)),
    element("progress", { value: probability }),
    element("span", {}, `${(100 * probability).toFixed(1)}%`),
  );
}
