// Files on their way in: a pile to label, or labels that already exist.
import { byId, element, faint, fill } from "../elements.js";
import { say } from "../wording.js";
import { post, refresh, status } from "./project.js";

let file = null; // being read, or refused and waiting for other options
let isReading = false;
let added = null;

async function add(chosen) {
  if (!chosen || isReading) return;
  [file, added, isReading] = [chosen, null, true];
  draw();
  const form = new FormData(byId("file-options"));
  form.append("file", file);
  const isFirst = !status.rows;
  added = await post("add-file", form);
  isReading = false;
  if (added) file = null;
  if (added && isFirst) location.hash = added.notes.length ? "data" : "label";
  await refresh();
  draw();
}

export function draw() {
  const names = Object.values(status.files);
  fill(
    byId("outcome"),
    isReading && faint(say("reading", file.name), "p"),
    file && !isReading && element("p", {}, element("button", { type: "button", onclick: () => add(file) }, say("again", file.name))),
    added && element("p", {}, say("added", added.source, added.rows, added.labels, added.text.join(", "))),
    added?.notes.map((note) => faint(note, "p")),
    names.length > 0 && faint(say("inProject", names.join(", ")), "p"),
  );
}

byId("upload").onchange = ({ target }) => {
  add(target.files[0]);
  target.value = ""; // so that choosing the same file again counts as a change
};
byId("file-options").onsubmit = (event) => event.preventDefault();

// Dropped anywhere else, a file would make the browser leave the page. It is only taken where it is asked for.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (byId("data-view").hidden) location.hash = "data";
    else if (kind === "drop") add(event.dataTransfer.files[0]);
  });
}
