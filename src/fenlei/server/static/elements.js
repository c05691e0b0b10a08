// Whatever a user wrote reaches the page through these, as text nodes. Nothing is ever parsed as HTML.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const faint = (text, tag = "span") => element(tag, { className: "faint" }, text);

export function chip(word, weight, className = "") {
  return element("span", { className: `chip ${className}` }, word, element("small", {}, weight.toFixed(2)));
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
