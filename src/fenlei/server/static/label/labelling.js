// One row at a time. The page moves on only when the server has confirmed that the label is on the disk.
import { byId, element, faint, fill, marked, singleClick } from "../elements.js";
import { listed, tr } from "../messages.js";
import { choicesFor, hasKeyForEach, keyOf, remember } from "./choices.js";
import { percent, person, post, refresh, status, watch } from "./project.js";

const MAX_SHOWN_CHARACTERS = 20_000;
const query = byId("class-query");
let offered; // the row that the server picked: null if it has none, undefined before it was asked
let detour = null; // rows that the user looked for: { title, rows, back }
let picked = null; // the classes that are switched on, where a row is being given several
let choices = [];
let highlighted = 0;
let last = null; // gives the words for what was done last
let isBusy = false;

const currentRow = () => (detour ? detour.rows[0] : offered);
const named = (labels) => listed(labels) || tr("None of the classes");
const isSeveral = () => byId("several").checked;
const suggestion = () => [currentRow().suggestion ?? []].flat();

export async function open() {
  if (isBusy) return;
  const before = offered;
  const answer = await post("next", { person }, { inBackground: true });
  if (answer && !isBusy && offered === before) offered = answer.row;
  draw();
}

// A row that came before the first model gets its suggestion. One that has a suggestion keeps it under the fingers.
watch((before) => {
  const isWaiting = !offered || (before?.trained_on === null && status.trained_on !== null);
  if (isWaiting && before?.rows) open();
  if (status.multilabel && !before?.multilabel) byId("several").checked = true;
});

export async function lookFor(wanted, title, { back = "label", labels = null } = {}) {
  const answer = await post("search", { person, ...wanted });
  if (!answer) return;
  detour = { title, rows: answer.rows, back, labels };
  reset();
  if (labels && (labels.length !== 1 || isSeveral())) picked = new Set(labels);
  location.hash = "label";
  draw();
}

function leave() {
  if (detour) location.hash = detour.back;
  detour = null;
  reset();
  draw();
}

function reset() {
  [picked, highlighted, query.value] = [null, 0, ""];
  document.activeElement.blur();
  byId("row-text").scrollTop = 0;
}

// Keys that are pressed before the next row shows are dropped: they cannot have been meant for it.
async function send(path, body, then) {
  if (isBusy) return;
  isBusy = true;
  const answer = await post(path, { person, ...body });
  isBusy = false;
  if (answer) {
    offered = answer.row;
    reset();
    then(answer);
  } else last = () => tr("That was not saved.");
  draw();
  refresh();
}

function moveOn() {
  detour?.rows.shift();
  if (detour && !detour.rows.length) leave();
}

function save(labels) {
  const { id } = currentRow();
  send("answer", { id, action: "label", labels }, () => {
    remember(labels);
    last = () => tr("Saved #{id}: {labels}", { id, labels: named(labels) });
    moveOn();
  });
}

function skip() {
  if (!currentRow()) return;
  if (detour) {
    reset();
    moveOn();
    draw();
    return;
  }
  const { id } = offered;
  send("answer", { id, action: "skip" }, () => (last = () => tr("Skipped #{id}", { id })));
}

function undo() {
  send("undo", {}, ({ undone }) => {
    last = () => (undone ? tr("Took back #{id}", { id: undone.id }) : tr("There is nothing to undo."));
    if (undone?.id === offered?.id) detour = null;
  });
}

function choose(label, adds) {
  if (!adds && !picked && !isSeveral()) return save([label]);
  const kept = picked ?? new Set();
  if (!kept.delete(label)) kept.add(label);
  reset();
  picked = kept;
  draw();
}

function unpick() {
  reset();
  draw();
}

function confirm() {
  if (picked?.size || (picked && isSeveral())) save([...picked]);
  else if (currentRow().suggestion !== null) save(suggestion());
}

export function draw() {
  if (!status) return;
  const row = currentRow();
  byId("detour").hidden = !detour;
  byId("detour-title").textContent = detour?.title(detour.rows.length) ?? "";
  byId("work").hidden = byId("skip").hidden = !row;
  byId("no-row").hidden = !!row;
  byId("last").textContent = last?.() ?? "";
  if (!row) return fill(byId("no-row"), row !== undefined || detour ? faint(whyNoRow(), "p") : null);
  byId("row-id").textContent = detour?.labels ? tr("#{id} · now: {labels}", { id: row.id, labels: listed(detour.labels) }) : `#${row.id}`;
  drawText(row);
  drawSuggestion(row);
  drawChoices(row);
}

function whyNoRow() {
  if (detour) return tr("No document matches.");
  if (status.labelled + status.skipped >= status.rows) return tr("Every row is labelled or skipped. Well done.");
  return tr("Other people or tabs hold the remaining rows. If they have left, those come back within 15 minutes.");
}

// Only when it has changed, so that a selection in it lasts.
let drawnRow;
function drawText(row) {
  if (row === drawnRow) return;
  drawnRow = row;
  const text = row.text.length > MAX_SHOWN_CHARACTERS ? `${row.text.slice(0, MAX_SHOWN_CHARACTERS)}…` : row.text;
  fill(byId("row-text"), marked(text, row.marks.filter(([, end]) => end < text.length + 1)));
  byId("row-text").classList.toggle("long", text.length > 200);
}

function drawSuggestion(row) {
  const labels = picked ? [...picked] : suggestion();
  const canConfirm = picked ? picked.size > 0 || isSeveral() : row.suggestion !== null;
  byId("confirm").hidden = !canConfirm;
  const words = picked ? tr("Save {labels}", { labels: named(labels) }) : tr("Accept {labels}", { labels: named(labels) });
  fill(byId("confirm"), words, element("kbd", {}, "Enter"));
  const hint = status.classes.length ? tr("No suggestion for this row yet.") : tr("There are no classes yet. Type a name below.");
  fill(
    byId("runners-up"),
    !canConfirm && hint,
    !status.classes.length && [" ", element("a", { href: "#classes" }, tr("Or look at the groups in the pile."))],
  );
}

// Buttons that would look the same are kept, so that a click or the focus is not lost to a redraw.
let drawnChoices;
function drawChoices(row) {
  const shares = new Map(row.candidates);
  choices = choicesFor(row, query.value.trim(), picked ?? []).map(({ label, description, key, isNew }, at) => ({
    label,
    key,
    title: isNew ? tr("+ New class: {label}", { label }) : label,
    description: description ?? "",
    share: shares.get(label) ?? 0,
    isPicked: !!picked?.has(label),
    isFirst: query.value.trim() ? at === highlighted : !picked && suggestion().includes(label),
  }));
  if (drawnChoices === JSON.stringify(choices)) return;
  drawnChoices = JSON.stringify(choices);
  fill(byId("choices"), choices.map(choiceButton));
}

function choiceButton({ label, key, title, description, share, isPicked, isFirst }) {
  const choice = element(
    "button",
    { type: "button", className: isFirst ? "first" : "", title: description, ariaPressed: String(isPicked) },
    key && element("kbd", {}, key.toUpperCase()),
    element("span", {}, element("b", {}, title), description && element("small", {}, description)),
    share >= 0.05 && element("em", {}, percent(share)),
  );
  choice.style.setProperty("--share", share);
  choice.onclick = (event) => singleClick(() => choose(label, event.shiftKey))(event);
  return choice;
}

function onKey(event) {
  const { target, key } = event;
  const isTyping = target.matches("input:not([type=checkbox]), select");
  if (byId("label-view").hidden || isTyping || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" || event.repeat) return;
    event.preventDefault();
    undo();
    return;
  }
  const choice = currentRow() && choices.find((one) => one.key === keyOf(event));
  const actions = { ArrowLeft: undo, Backspace: undo, ArrowRight: skip, Escape: picked ? unpick : leave };
  if (currentRow()) actions["/"] = () => query.focus();
  if (currentRow() && !target.matches("button, a")) actions.Enter = confirm;
  const action = choice ? () => choose(choice.label, event.shiftKey) : actions[key];
  if (!action) {
    if (/^\p{L}$/u.test(key) && !hasKeyForEach()) query.focus();
    return;
  }
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held down must not label a run of rows
}

query.oninput = () => {
  highlighted = 0;
  draw();
};
query.onkeydown = (event) => {
  if (event.isComposing || event.keyCode === 229) return; // Enter there ends a word in the input method
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && choices.length) highlighted = (highlighted + step + choices.length) % choices.length;
  else if (event.key === "Escape") {
    query.value = "";
    query.blur();
  } else if (event.key !== "Enter" || event.repeat) return;
  else if (query.value.trim()) choose(choices[highlighted].label, event.shiftKey);
  else confirm();
  event.preventDefault();
  draw();
};
addEventListener("keydown", onKey);
byId("confirm").onclick = singleClick(confirm);
byId("undo").onclick = undo;
byId("skip").onclick = singleClick(skip);
byId("leave").onclick = leave;
byId("several").onchange = () => {
  reset();
  picked = isSeveral() ? new Set() : null;
  draw();
};
byId("searching").onsubmit = (event) => {
  event.preventDefault();
  const words = byId("words").value;
  lookFor({ query: words }, (left) => tr("Rows with “{words}”: {left:,}", { words, left }));
};
