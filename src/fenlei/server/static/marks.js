// The marked documents of each index. They are kept in the browser, and shared by its tabs.
// A mark has a hit's id, digest and snippet, its kind, the queries that it was made for, and whether it `isGone`.
import { call, tell } from "./calls.js";
import { tr } from "./messages.js";

export const KINDS = ["relevant", "irrelevant"];
export let all = []; // the newest first
let key, base;
let earlier = []; // what `all` was before each change
let onChange = () => {};

export const watch = (watcher) => (onChange = watcher);
export const documentOf = ({ id, digest }) => ({ id, digest });
export const find = ({ id, digest }) => all.find((mark) => mark.id === id && mark.digest === digest);
export const canUndo = () => earlier.length > 0;
const stored = () => JSON.parse(localStorage.getItem(key)) ?? [];

export async function use(name, path) {
  if (key !== `marks:${name}`) earlier = [];
  [key, base] = [`marks:${name}`, path];
  all = stored();
  await relocate();
}

// For a request: those of one query, or else all.
export function byKind(query) {
  const present = all.filter((mark) => !mark.isGone && (!query || mark.queries.includes(query)));
  return Object.fromEntries(KINDS.map((kind) => [kind, present.filter((mark) => mark.kind === kind).map(documentOf)]));
}

// A document has one kind, since it is downloaded as one row. So the other kind replaces its marks for all queries.
export function toggle(hit, kind, query) {
  const before = find(hit);
  const known = before?.kind === kind ? before.queries : [];
  const queries = known.includes(query) ? known.filter((other) => other !== query) : [...known, query];
  const others = all.filter((mark) => mark !== before);
  change(queries.length ? [{ ...documentOf(hit), snippet: hit.snippet, kind, queries }, ...others] : others);
}

export const correct = (wrong, kind) => change(all.map((mark) => (mark === wrong ? { ...mark, kind } : mark)));
export const remove = (unwanted) => change(all.filter((mark) => mark !== unwanted));
export const clear = () => change([]);

export async function undo() {
  if (!canUndo()) return;
  store(earlier.pop());
  await relocate(); // the index may have been replaced since
  onChange();
}

function change(marks) {
  const before = all;
  if (!store(marks)) return;
  earlier.push(before);
  onChange();
}

// Whether there was room.
function store(marks) {
  try {
    localStorage.setItem(key, JSON.stringify(marks));
    all = marks;
  } catch {
    tell(tr("The browser has no room to keep this change. Download the marks, then clear them."));
  }
  return all === marks;
}

// An id may be only a row's number, which another document has once the index is built anew.
async function relocate() {
  const asked = all;
  const response = asked.length > 0 && (await call(`${base}/locate`, { documents: asked.map(documentOf) }));
  if (!response) return;
  const { ids } = await response.json();
  if (asked !== all) return relocate();
  store(all.map((mark, at) => ({ ...mark, id: ids[at] ?? mark.id, isGone: ids[at] === null })));
}

function takeInOtherTabs() {
  if (!key || JSON.stringify(all) === JSON.stringify(stored())) return;
  [all, earlier] = [stored(), []];
  onChange();
}

addEventListener("storage", takeInOtherTabs);
addEventListener("pageshow", takeInOtherTabs); // a page that "Back" restores has heard nothing meanwhile
