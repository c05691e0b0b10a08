// The OpenAPI description as a page, on which each call can be tried.
import { byId, element, faint, fill } from "./elements.js";

const get = async (path, options) => fetch(new URL(path, location.origin + location.pathname), options);
const [api, health] = await Promise.all(["openapi.json", "health"].map(async (path) => (await get(path)).json()));
const resolved = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema);

function typeOf(schema) {
  const { anyOf, items, type, title, contentMediaType } = resolved(schema);
  if (anyOf) return anyOf.map(typeOf).filter((name) => name !== "null").join(" or ");
  return items ? `list of ${typeOf(items)}` : contentMediaType ? "file" : schema.$ref ? title : type;
}

function row({ name, schema, required, description = schema.description }, input) {
  const usual = required ? "required" : "default" in schema && `default ${JSON.stringify(schema.default)}`;
  const cells = [element("code", {}, name), [typeOf(schema), " ", usual && faint(usual)], description, input];
  return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
}

function operation(path, method, { description, parameters = [], requestBody }) {
  const [[media, content] = []] = Object.entries(requestBody?.content ?? {});
  const body = content ? resolved(content.schema) : {};
  const isJson = media === "application/json";
  const fields = Object.entries(body.properties ?? {}).map(([name, schema]) => ({ name, schema, required: body.required?.includes(name) }));
  const kind = path.includes("indexes") ? "index" : "model";
  const served = Object.keys(health.files).find((name) => health.files[name].kind === kind) ?? "";
  const input = ({ name, schema, in: place }) =>
    element("input", { name, ariaLabel: name, type: typeOf(schema) === "file" ? "file" : "text", value: place === "path" ? served : "" });
  const json = isJson && element("textarea", { rows: 5, ariaLabel: "JSON", value: JSON.stringify(body.examples?.[0] ?? {}, null, 1) });
  const output = element("pre", { hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, value]) => value !== "");
    const values = (among) => given.filter(([name]) => among.some((field) => field.name === name));
    const address = path.slice(1).replace(/\{(\w+)\}/, (_, name) => encodeURIComponent(event.target.elements[name].value));
    const search = new URLSearchParams(values(parameters.filter((field) => field.in === "query")));
    const form = new FormData();
    for (const pair of values(fields)) form.append(...pair);
    const options = isJson ? { headers: { "Content-Type": media }, body: json.value } : media && { body: form };
    const response = await get(`${address}?${search}`, { method, ...options });
    const text = await response.text();
    const shown = response.headers.get("Content-Type").includes("json") ? JSON.stringify(JSON.parse(text), null, 1) : text;
    Object.assign(output, { hidden: false, textContent: `${response.status} ${response.statusText}\n${shown.slice(0, 20000)}` });
  }

  const rows = [parameters.map((field) => row(field, input(field))), fields.map((field) => row(field, !isJson && input(field)))];
  const form = element("form", { onsubmit }, element("table", {}, rows), json, element("p", {}, element("button", {}, "Send")));
  const summary = element("summary", {}, element("code", {}, `${method.toUpperCase()} ${path}`), " ", faint(description));
  return element("details", { className: "card call" }, summary, form, output);
}

const calls = Object.entries(api.paths).flatMap(([path, methods]) => Object.entries(methods).map((pair) => [path, ...pair]));
const groups = Map.groupBy(calls, ([, , { tags }]) => tags[0]);
fill(byId("calls"), [...groups].map(([tag, own]) => [element("h2", {}, tag), own.map((one) => operation(...one))]));
