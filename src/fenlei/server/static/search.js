import { call, downloadLink, newest } from "./calls.js";
import { byId, chip, element, faint, fill, marked } from "./elements.js";
import { say } from "./wording.js";

const [PAGE, MOST_HITS, WORDS, ASSUMED] = [10, 1000, 24, 5];
const KINDS = ["relevant", "irrelevant"];
const ask = newest((response) => response.json());
const marks = new Map(); // from an id to its kind. They outlast a query, so that a training set can grow.
let base, query, top, result;

export function use({ name }) {
  [base, query, result] = [`api/indexes/${encodeURIComponent(name)}`, "", null];
  marks.clear();
}

const idsOf = (kind) => [...marks.keys()].filter((id) => marks.get(id) === kind);
const feedback = () => Object.fromEntries(KINDS.map((kind) => [kind, idsOf(kind)]));

async function search() {
  if (query) {
    const [asked, assume_relevant] = [base, byId("assume").checked ? ASSUMED : 0];
    const got = await ask(`${base}/search`, { query, top, assume_relevant, ...feedback() });
    if (asked === base) result = got;
  }
  draw();
}

export function draw() {
  const hits = result?.hits ?? [];
  const words = Object.entries(result?.query ?? {}).sort(([, a], [, b]) => b - a);
  const kindOf = (word, weight) => (weight < 0 ? "against" : query.toLowerCase().includes(word) ? "" : "gained");
  const focused = document.activeElement.id;
  fill(byId("hits"), hits.length ? hits.map(hit) : faint(say(result ? "noHits" : "noSearchYet"), "li"));
  byId(focused)?.focus({ preventScroll: true });
  fill(
    byId("words"),
    words.slice(0, WORDS).map(([word, weight]) => chip(word, weight, kindOf(word, weight))),
    words.length > WORDS && faint(say("moreWords", words.length - WORDS)),
  );
  for (const kind of KINDS) byId(`count-${kind}`).textContent = say(`${kind}Count`, idsOf(kind).length);
  byId("more").hidden = hits.length !== top || top === MOST_HITS;
  byId("save").disabled = byId("clear").disabled = !marks.size;
}

function hit({ id, score, snippet, marks: spans }) {
  const button = (kind) =>
    element(
      "button",
      { id: `mark-${kind}-${id}`, className: `quiet ${kind}`, ariaPressed: marks.get(id) === kind, onclick: () => mark(id, kind) },
      say(kind),
    );
  const heading = element("p", { className: "actions" }, element("b", {}, id), faint(say("score", score.toFixed(2))), KINDS.map(button));
  return element("li", {}, heading, element("p", {}, marked(snippet, spans)));
}

function mark(id, kind) {
  if (marks.get(id) === kind) marks.delete(id);
  else marks.set(id, kind);
  search();
}

byId("asking").onsubmit = (event) => {
  event.preventDefault();
  [query, top] = [byId("query").value.trim(), PAGE];
  search();
};
byId("assume").onchange = search;
byId("more").onclick = () => ((top += PAGE), search());
byId("clear").onclick = () => (marks.clear(), search());
byId("saving").onsubmit = async (event) => {
  event.preventDefault();
  const labels = KINDS.map((kind) => byId(`label-${kind}`).value.trim() || say(kind));
  const response = await call(`${base}/marked`, { labels, ...feedback() });
  if (response) (await downloadLink(response)).click();
};
