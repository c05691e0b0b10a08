import { attempt } from "./calls.js";
import { byId, chip, element, faint, fill, marked } from "./elements.js";
import { refusal } from "./questions.js";
import { refresh } from "./served.js";
import { STATUSES } from "./statuses.js";
import { listed, message, tr } from "./messages.js";

const CANDIDATES = 5;
const REASONS = {
  unsure: message("The model is not sure enough of this answer."),
  unfamiliar: message("This is unlike the training rows, so the probabilities may mislead."),
};
// Terms that stand for no word, as the server spells them in every language.
const MASKED_TERMS = [message("(phone number)"), message("(long number)"), message("(mail address)")];
const LENGTH_TERM = /\(length ([\d-]+)\)/g;
let model;
let inputs = [];
let asked = null; // the `record` as it stands, and then its `answer` or `problem`

export function use(chosen) {
  const typed = chosen.isReplacement ? filledIn() : {};
  const focused = inputs.find(([, input]) => input === document.activeElement)?.[0];
  [model, asked] = [chosen, null];
  const alone = model.text.length === 1 && !model.numbers.length && !Object.keys(model.categories).length;
  const blank = (tag) => hinted(element(tag, { value: "" }), tag === "option" ? "say" : "hint", message("unknown"));
  const options = (values) => values.map((value) => element("option", { value }, value));
  const category = (name, values) =>
    model.partly_listed.includes(name) ? blank("input") : element("select", {}, blank("option"), options(values));
  const texts = model.text.map((name) => [name, hinted(element("textarea", { rows: alone ? 10 : 3 }), "hint", message("Paste or type a text"))]);
  const attributes = [
    ...model.numbers.map((name) => [name, Object.assign(blank("input"), { inputMode: "decimal" })]),
    ...Object.entries(model.categories).map(([name, values]) => [name, category(name, values)]),
  ];
  const title = (name) => (name === "text" ? hinted(element("span"), "say", message("Text")) : element("span", {}, name));
  const labelled = (pairs) => pairs.map(([name, input]) => element("label", {}, title(name), input));
  fill(byId("fields"), labelled(texts), element("div", { className: "grid" }, labelled(attributes)));
  inputs = [...texts, ...attributes];
  for (const [name, input] of inputs) {
    if (Object.hasOwn(typed, name)) input.value = typed[name];
    if (chosen.isReplacement && name === focused) input.focus();
  }
}

const filledIn = () => Object.fromEntries(inputs.map(([name, input]) => [name, input.value]));

function hinted(node, how, template) {
  node.dataset[how] = template;
  return node;
}

// `formats` are the answers to any questions about this record.
async function classify(formats = {}) {
  await refresh();
  const own = (asked = { record: filledIn(), formats });
  const path = `api/models/${encodeURIComponent(model.name)}/classify`;
  const { response, problem } = await attempt(path, { record: own.record, top: CANDIDATES, explain: true, ...formats });
  Object.assign(own, { answer: await response?.json(), problem });
  draw();
}

// An answer may hold the server's sentences, which are in the language that it was asked in.
export const askAgain = () => asked && classify(asked.formats);

byId("record").onsubmit = (event) => {
  event.preventDefault();
  classify(asked?.formats);
};

byId("record").oninput = () => {
  asked = null;
  draw();
};

byId("record").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("record").requestSubmit();
};

export function draw() {
  const { record, formats, answer, problem } = asked ?? {};
  if (problem) return fill(byId("answer"), refusal(problem, (given) => classify({ ...formats, ...given }), { ofFile: false }));
  if (!answer) return fill(byId("answer"), faint(tr("The answer will appear here."), "p"));
  const badge = element("span", { className: `badge ${answer.status}` }, tr(STATUSES[answer.status]));
  const remark = [answer.reason && tr(REASONS[answer.reason]), answer.problem].filter(Boolean).map((line) => faint(line, "p"));
  if (answer.predicted === null) return fill(byId("answer"), badge, faint(tr("The model knows none of these words."), "p"), remark);
  const [labels, names] = [[answer.predicted].flat(), [answer.name].flat()];
  const verdict = labels.map((label, at) => element("strong", {}, titled(label, names[at])));
  const { other_labels: others, ...first } = answer.explanation ?? {};
  const explained = labels.map((label, at) => {
    const name = titled(label, names[at]);
    const heading = (title) => (labels.length > 1 ? tr("{heading} for {label}", { heading: title, label: name }) : title);
    return reasons(at ? (others?.[label] ?? {}) : { ...first, marks: answer.marks }, record, heading);
  });
  fill(
    byId("answer"),
    element("p", { id: "verdict" }, labels.length ? verdict : element("strong", {}, tr("None of the classes")), badge),
    remark,
    part(tr("Candidates"), "ol.candidates", answer.candidates.map((one) => candidate(one, labels.includes(one.label)))),
    explained,
  );
}

// Why the answer has one of its labels.
function reasons({ terms = [], columns = [], path = [], neighbours = [], marks = {} }, record, heading) {
  const passages = Object.entries(marks).filter(([, spans]) => spans.length);
  const hasAttributes = inputs.length > model.text.length;
  const values = [
    ...(hasAttributes ? terms : []).map(({ term, weight }) => chip(readable(term), weight)),
    ...columns.map(({ column, value, share }) => chip(value === null ? readable(column) : `${readable(column)} = ${value}`, share)),
  ];
  return [
    part(heading(tr("Deciding words")), "div.decidingWords", passages.map(([name, spans]) => passage(record[name], spans))),
    part(heading(tr("What counted most")), "p.decidingValues", values),
    part(heading(tr("Path through the tree")), "ol.path", path.map((step) => element("li", {}, readable(step)))),
    part(heading(tr("Similar training rows")), "ol.neighbours", neighbours.map(neighbour)),
  ];
}

function readable(text) {
  const unmasked = MASKED_TERMS.reduce((shown, term) => shown.replaceAll(term, tr(term)), text);
  return unmasked.replace(LENGTH_TERM, (_, words) => tr("(length {words})", { words }));
}

const titled = (label, name) => (name ? `${label} ${name}` : label);
const passage = (text, spans) => element("p", { className: "passage" }, marked(text, spans));

function part(title, selector, items) {
  const [tag, className] = selector.split(".");
  return items.length > 0 && [element("h2", {}, title), element(tag, { className }, items)];
}

function neighbour({ id, title, labels, similarity }) {
  const about = [id !== null && `#${id}`, listed(labels), similarity.toFixed(2)].filter(Boolean).join(" · ");
  return element("li", {}, title ? [title, " ", faint(about)] : about);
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
