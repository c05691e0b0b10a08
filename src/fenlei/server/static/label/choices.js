// Which classes are offered for a row, and under which keys.
import { status } from "./project.js";

const DIGITS = "1234567890";
const KEYS = `${DIGITS}qwertyuiopasdfghjklzxcvbnm`;
const MAX_MATCHES = 10;
const recent = [];

// With few classes, each keeps its key, so that the fingers learn it. With more, letters start a search instead.
export const hasKeyForEach = () => status.classes.length <= KEYS.length;

export function remember(labels) {
  recent.splice(0, Infinity, ...new Set([...labels, ...recent]));
}

export function choicesFor(row, query, picked) {
  const byLabel = new Map(status.classes.map((one) => [one.label, one]));
  if (query) return matching(query).slice(0, MAX_MATCHES);
  if (hasKeyForEach()) return status.classes.map((one, at) => ({ ...one, key: KEYS[at] }));
  const likeliest = new Set([...row.candidates.map(([label]) => label), ...recent, ...byLabel.keys()]);
  const keyed = [...likeliest].filter((label) => byLabel.has(label)).slice(0, DIGITS.length);
  return [...new Set([...keyed, ...picked])].map((label, at) => ({ label, ...byLabel.get(label), key: DIGITS[at] }));
}

const plain = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", " ");

// The very name first, then names that start so, then any with these words. Last comes a new class of that name.
function matching(query) {
  const [typed, words] = [plain(query), plain(query).split(/\s+/)];
  const rank = ({ label }) => (plain(label) === typed ? 0 : plain(label).startsWith(typed) ? 1 : 2);
  const found = status.classes
    .filter(({ label, description }) => words.every((word) => plain(`${label} ${description}`).includes(word)))
    .sort((one, other) => rank(one) - rank(other));
  if (found.length && rank(found[0]) === 0) return found;
  return [...found.slice(0, MAX_MATCHES - 1), { label: query, isNew: true }];
}

// By the key's place for digits, since Shift and some layouts give other characters there.
export function keyOf(event) {
  return /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
}
