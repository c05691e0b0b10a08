// What is labelled or skipped, to look through and to change.
import { button, byId, element, faint, fill } from "../elements.js";
import { say } from "../wording.js";
import { lookFor } from "./labelling.js";
import { person, post, refresh, status } from "./project.js";

const [ALL, SKIPPED] = ["all", "skipped"];
const filter = byId("filter-class");
let rows = null;
let latest = 0;

export const open = () => list(0);

async function list(start) {
  const own = ++latest;
  const label = filter.value.startsWith("=") ? filter.value.slice(1) : null;
  const answer = await post("labelled", { label, skipped: filter.value === SKIPPED, query: byId("filter-words").value, start });
  if (!answer || own !== latest) return;
  rows = [...(start ? rows : []), ...answer.rows];
  byId("more").hidden = !answer.more;
  draw();
}

export function draw() {
  const chosen = filter.value;
  const options = [
    [ALL, `${say("allClasses")} (${status.labelled})`],
    ...status.classes.map(({ label, rows }) => [`=${label}`, `${label} (${rows})`]),
    [SKIPPED, `${say("skippedRows")} (${status.skipped})`],
  ];
  if (document.activeElement !== filter) {
    fill(filter, options.map(([value, words]) => element("option", { value, selected: value === chosen }, words)));
  }
  fill(byId("listed"), rows?.length === 0 ? faint(say("nothingListed"), "li") : rows?.map(line));
}

function line({ id, text, labels, chosen, time }) {
  const change = () => lookFor({ id }, () => say("changing"), { back: "labelled", labels });
  const clear = async () => (await post("answer", { person, id, action: "clear" })) && (refresh(), list(0));
  const names = labels?.length === 0 ? [say("noClass")] : labels ?? [];
  const when = new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "short", timeStyle: "short" });
  return element(
    "li",
    {},
    element("p", {}, text),
    element(
      "p",
      { className: "actions" },
      names.map((name) => element("span", { className: "badge accepted" }, name)),
      faint(`#${id} · ${say(`chosen-${chosen}`)} · ${when}`),
      button(say("change"), change),
      button(say("putBack"), clear),
    ),
  );
}

byId("filter").onsubmit = (event) => event.preventDefault();
byId("filter").oninput = open;
byId("more").onclick = () => list(rows.length);
