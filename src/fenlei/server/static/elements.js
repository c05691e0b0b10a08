// Whatever a user wrote reaches the page through these, as text nodes. Nothing is ever parsed as HTML.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  const content = new DocumentFragment(); // a long text has more marks than a call can have arguments
  for (const child of children.flat(Infinity).filter(Boolean)) content.append(child);
  node.replaceChildren(content);
  return node;
}

export const faint = (text, tag = "span") => element(tag, { className: "faint" }, text);

export const notice = (...content) => element("p", { className: "notice" }, content);

// The second click of a double click does nothing: it would undo the first, or land on whatever took its place.
export const singleClick = (act) => (event) => {
  if (event.detail < 2) act();
};

export function button(text, act, properties = {}) {
  return element("button", { type: "button", className: "quiet", onclick: singleClick(act), ...properties }, text);
}

export function chip(word, weight, className = "") {
  return element("span", { className: `chip ${className}` }, word, element("small", {}, weight.toFixed(2)));
}

// Each tab in the header has a view of its name.
export function showView(shown, offered) {
  for (const tab of document.querySelectorAll("nav a")) {
    const view = tab.hash.slice(1);
    tab.hidden = !offered.includes(view);
    tab.ariaCurrent = view === shown ? "page" : null;
    byId(`${view}-view`).hidden = view !== shown;
  }
}

// The server counts code points, and a JavaScript string counts halves of them.
export function marked(text, spans) {
  const characters = Array.from(text);
  let at = 0;
  const parts = spans.flatMap(([start, end]) => {
    const before = characters.slice(at, start).join("");
    at = end;
    return [before, element("mark", {}, characters.slice(start, end).join(""))];
  });
  return [...parts, characters.slice(at).join("")];
}
