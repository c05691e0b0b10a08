import { call, downloadLink, newest } from "./calls.js";
import { button, byId, chip, element, faint, fill, marked, singleClick } from "./elements.js";
import * as marks from "./marks.js";
import { refresh } from "./served.js";
import { listed, message, tr } from "./messages.js";

const [PAGE, MAX_HITS, WORDS, ASSUMED] = [10, 1000, 24, 5];
const { KINDS } = marks;
const KIND_NAMES = { relevant: message("relevant"), irrelevant: message("irrelevant") };
const KIND_COUNTS = {
  relevant: message("{count:,} relevant, saved as the class"),
  irrelevant: message("{count:,} irrelevant, saved as the class"),
};
const ask = newest((response) => response.json());
const askForText = newest((response) => response.json());
let index, base;
let located; // resolves once the marks have the ids of the index's present version
let query, top;
let result = null; // of the query with all its marks
let shown = []; // the hits in the list. A mark never moves them, or the next click would land on another.
let shownFor; // their query, which is the one before until the answer comes
let rankedBy; // the request that ordered them
let isListWanted = false; // whether the next result is to fill the list
let reading = null; // the hit that is open, and its query

const saved = (name) => `${name}:${index.name}`;

export function use(chosen) {
  [index, base] = [chosen, `api/indexes/${encodeURIComponent(chosen.name)}`];
  [result, shown] = [null, []];
  located = marks.use(index.name, base);
  for (const kind of KINDS) byId(`label-${kind}`).value = localStorage.getItem(saved(kind)) ?? "";
  if (!index.isReplacement) byId("query").value = query = sessionStorage.getItem(saved("query")) ?? "";
  top = PAGE;
  byId("reader").close();
  search();
}

const request = (words) => ({ query: words, assume_relevant: byId("assume").checked ? ASSUMED : 0, ...marks.byKind(words) });

async function upToDate() {
  await refresh();
  await located;
}

function search() {
  [rankedBy, isListWanted] = [null, true];
  update();
}

// Unless the hits are to be ranked anew, those in the list keep their places.
async function update() {
  await upToDate();
  const [askedIndex, asked] = [index, request(query)];
  const got = query ? await ask(`${base}/search`, { ...asked, top }) : null;
  if (askedIndex !== index || asked.query !== query) return;
  result = got;
  if (!isListWanted) return drawQuery();
  const kept = rankedBy ? shown : [];
  const keptIds = new Set(kept.map(({ id }) => id));
  shown = [...kept, ...(result?.hits ?? []).filter(({ id }) => !keptIds.has(id))].slice(0, top);
  shownFor = query;
  rankedBy ??= JSON.stringify(asked);
  isListWanted = false;
  draw();
}

function showMore() {
  [top, isListWanted] = [top + PAGE, true];
  update();
}

function searchFor(words) {
  byId("query").value = query = words;
  sessionStorage.setItem(saved("query"), query);
  top = PAGE;
  search();
}

export function draw() {
  const focused = document.activeElement.id;
  const whyNone = result ? tr("No document matches.") : tr("Search, then mark some hits. The query learns from your marks.");
  fill(byId("hits"), shown.length ? shown.map(hitItem) : faint(whyNone, "li"));
  byId("ranking").hidden = !shown.length;
  byId("more").hidden = shown.length !== top || top === MAX_HITS;
  drawQuery();
  drawMarks();
  if (reading) fill(byId("reader-marks"), markButtons(reading.hit, reading.words, "reader"));
  byId(focused)?.focus({ preventScroll: true });
}

function drawQuery() {
  // An object keeps no order for keys that are numbers. Words that count against come last, the strongest first.
  const words = Object.entries(result?.query ?? {}).sort(([, a], [, b]) => (a < 0 && b < 0 ? a - b : b - a));
  const kindOf = (word, weight) => (weight < 0 ? "against" : query.toLowerCase().includes(word) ? "" : "gained");
  fill(
    byId("words"),
    words.slice(0, WORDS).map(([word, weight]) => chip(word, weight, kindOf(word, weight))),
    words.length > WORDS && faint(tr("and {count:,} more", { count: words.length - WORDS })),
  );
  byId("rank").disabled = rankedBy === JSON.stringify(request(query));
}

function drawMarks() {
  const present = marks.byKind();
  const gone = marks.all.filter(({ isGone }) => isGone).length;
  for (const kind of KINDS) byId(`count-${kind}`).textContent = tr(KIND_COUNTS[kind], { count: present[kind].length });
  byId("gone").hidden = !gone;
  byId("gone").textContent = tr("Marked documents that are no longer in the index, and are left out of the download: {count:,}", { count: gone });
  fill(byId("marks"), marks.all.map(markItem));
  byId("save").disabled = marks.all.length === gone;
  byId("clear").disabled = !marks.all.length;
  byId("undo").disabled = !marks.canUndo();
}

const kindButton = (kind, act, properties) => button(tr(KIND_NAMES[kind]), act, { className: `quiet ${kind}`, ...properties });
const readButton = (hit, words) => button(tr("Read all"), () => read(hit, words), { className: "link" });

function markButtons(hit, words, place) {
  const mark = marks.find(hit);
  const pressed = mark?.queries.includes(words) && mark.kind;
  return KINDS.map((kind) =>
    kindButton(kind, () => marks.toggle(hit, kind, words), { id: `${place}-${kind}-${hit.id}`, ariaPressed: kind === pressed }),
  );
}

function hitItem(hit) {
  const mark = marks.find(hit);
  const otherQueries = mark?.queries.filter((other) => other !== shownFor) ?? [];
  const score = faint(tr("score {score}", { score: hit.score.toFixed(2) }));
  return element(
    "li",
    {},
    element("p", { className: "actions" }, element("b", {}, hit.id), score, markButtons(hit, shownFor, "mark")),
    element("p", {}, marked(hit.snippet, hit.marks), " ", readButton(hit, shownFor)),
    otherQueries.length > 0 &&
      faint(tr("Marked {kind} for: {queries}", { kind: tr(KIND_NAMES[mark.kind]), queries: listed(otherQueries) }), "p"),
  );
}

function markItem(mark) {
  const queries = mark.queries.map((words) => button(words, () => searchFor(words), { className: "link", title: tr("Search for this again") }));
  const present = [element("b", {}, mark.id), readButton(mark, mark.queries[0])];
  const kinds = KINDS.map((kind) =>
    kindButton(kind, () => marks.correct(mark, kind), { id: `listed-${kind}-${mark.id}-${mark.digest}`, ariaPressed: kind === mark.kind }),
  );
  return element(
    "li",
    {},
    element("p", { className: "actions" }, queries, mark.isGone ? faint(tr("No longer in the index")) : present),
    element("p", { className: "excerpt" }, mark.snippet),
    element("p", { className: "actions" }, kinds, button(tr("Remove"), () => marks.remove(mark))),
  );
}

async function read(hit, words) {
  await upToDate();
  const got = await askForText(`${base}/document`, { document: marks.documentOf(hit), search: request(words) });
  if (!got) return;
  reading = { hit: { ...hit, id: got.id }, words };
  byId("reader-id").textContent = got.id;
  fill(byId("reader-marks"), markButtons(reading.hit, words, "reader"));
  fill(byId("reader-text"), marked(got.text, got.marks), got.cut && faint(tr("The document is very long, so only its beginning is shown."), "p"));
  byId("reader").showModal();
  byId("reader-text").scrollTop = 0;
}

marks.watch(() => {
  draw();
  update();
});
byId("asking").onsubmit = (event) => {
  event.preventDefault();
  searchFor(byId("query").value.trim());
};
byId("assume").onchange = search;
byId("rank").onclick = () => {
  search();
  byId("asking").scrollIntoView({ block: "nearest" });
};
byId("more").onclick = singleClick(showMore);
byId("clear").onclick = singleClick(marks.clear);
byId("undo").onclick = singleClick(marks.undo);
byId("close").onclick = () => byId("reader").close();
byId("reader").onclose = () => (reading = null);
for (const kind of KINDS) byId(`label-${kind}`).oninput = ({ target }) => localStorage.setItem(saved(kind), target.value);
byId("saving").onsubmit = async (event) => {
  event.preventDefault();
  await upToDate();
  const labels = KINDS.map((kind) => byId(`label-${kind}`).value.trim() || tr(KIND_NAMES[kind]));
  const response = await call(`${base}/marked`, { labels, ...marks.byKind() });
  if (response) (await downloadLink(response)).click();
};
