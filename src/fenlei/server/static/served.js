// The models and indexes being served, kept up to date while the page is open.
import { attempt } from "./calls.js";

const POLL_MILLISECONDS = 2000;

export const served = { model: [], index: [] };
export let health = {}; // of each file, by name
let onChange = () => {};
let versions = null;
let checked = Promise.resolve();

const get = async (path) => (await attempt(path)).response?.json().catch(() => null);

async function check() {
  const files = (await get("health"))?.files;
  if (!files) return; // whatever the user tries next says that the server is away
  const current = JSON.stringify(Object.entries(files).map(([name, { loaded, problem, drift }]) => [name, loaded, problem, drift?.drifted]));
  if (current === versions) return;
  const [models, indexes] = await Promise.all([get("api/models"), get("api/indexes")]);
  if (!models || !indexes) return;
  [served.model, served.index, health, versions] = [models.models, indexes.indexes, files, current];
  onChange();
}

// A view awaits this before it sends anything that depends on a file's version. One check runs at a time.
export const refresh = () => (checked = checked.then(check, check));

export async function watch(watcher) {
  onChange = watcher;
  for (;;) {
    if (!document.hidden || !versions) await refresh();
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}
