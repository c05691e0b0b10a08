import { byId, element } from "./elements.js";
import { address, languageHeader, ready, tr } from "./messages.js";

// Either the `response` or a `problem`, as the server describes it. One that never reached the server has no detail.
export async function attempt(path, body) {
  await ready;
  const json = { headers: { ...languageHeader(), "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const options = body && { method: "POST", ...(body instanceof FormData ? { body } : json) };
  const response = await fetch(address(path), { headers: languageHeader(), ...options }).catch(() => null);
  if (!response) return { problem: {} };
  if (response.ok) return { response };
  const detail = tr("The server answered with error {status}.", { status: response.status });
  return { problem: { detail, ...(await response.json().catch(() => ({}))) } };
}

export const sentenceFor = ({ detail }) =>
  detail === undefined ? tr("The server does not answer. Is it still running?") : tr("That did not work. {cause}", { cause: detail });

let timesTold = 0;
export function tell(trouble) {
  if (trouble) timesTold++;
  Object.assign(byId("error"), { textContent: trouble, hidden: !trouble });
}

// The response, or null once the user has been told why there is none.
// Success clears a message only if the user made the call after that message came.
export async function call(path, body, { inBackground = false } = {}) {
  const before = timesTold;
  const { response = null, problem } = await attempt(path, body);
  if (problem) tell(sentenceFor(problem));
  else if (!inBackground && timesTold === before) tell("");
  return response;
}

// Makes calls of which only the newest counts: one that was overtaken never resolves.
export function newest(read) {
  let latest = 0;
  return async (path, body) => {
    const own = ++latest;
    const response = await call(path, body);
    const content = response && (await read(response));
    return own === latest ? content : new Promise(() => {});
  };
}

// To the response's body, or to a part of it.
export async function downloadLink(response, part) {
  const download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  return element("a", { className: "button", download, href: URL.createObjectURL(part ?? (await response.blob())) });
}
