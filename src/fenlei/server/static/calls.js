import { byId, element } from "./elements.js";
import { say } from "./wording.js";

// Against a base without the page's own user and password, which fetch would refuse.
const address = (path) => new URL(path, location.origin + location.pathname);

// Either the `response` or a `problem`, as the server describes it. One that never reached the server has no detail.
export async function attempt(path, body) {
  const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const options = body && { method: "POST", ...(body instanceof FormData ? { body } : json) };
  const response = await fetch(address(path), options).catch(() => null);
  if (!response) return { problem: {} };
  if (response.ok) return { response };
  return { problem: { detail: response.statusText, ...(await response.json().catch(() => ({}))) } };
}

export const sentenceFor = ({ detail }) => (detail === undefined ? say("unreachable") : say("failed", detail));
export const tell = (trouble) => Object.assign(byId("error"), { textContent: trouble, hidden: !trouble });

// The response, or null once the user has been told why there is none.
export async function call(path, body) {
  const { response = null, problem } = await attempt(path, body);
  tell(problem ? sentenceFor(problem) : "");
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
