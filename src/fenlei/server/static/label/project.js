// The project's status, which every view draws from, and the calls that change it.
import { attempt, call, tell } from "../calls.js";
import { tr } from "../messages.js";

// Each tab is a person of its own, and stays the same one through a reload.
sessionStorage.person ??= crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
export const person = sessionStorage.person;

export let status = null;
const watchers = [];
let latest = 0;
let wasUnreachable = false;

export const watch = (watcher) => watchers.push(watcher);

// The answer, or null once the user has been told why there is none.
export async function post(path, body, options) {
  const answer = await (await call(`api/${path}`, body, options))?.json().catch(() => null);
  return answer ?? null;
}

// It leaves the message of a call that failed where it is, unless that was about the server being away.
export async function refresh() {
  const own = ++latest;
  const fresh = await (await attempt("api/status")).response?.json().catch(() => null);
  if (own !== latest) return;
  if (fresh && wasUnreachable) tell("");
  if (!fresh) tell(tr("The server does not answer. Every label that was confirmed is safe. Start it again, and go on here."));
  const hasChanged = fresh && (wasUnreachable || JSON.stringify(fresh) !== JSON.stringify(status));
  wasUnreachable = !fresh;
  if (!hasChanged) return;
  const before = status;
  status = fresh;
  for (const watcher of watchers) watcher(before);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
