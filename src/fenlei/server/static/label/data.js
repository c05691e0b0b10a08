// Files on their way in: a pile to label, or labels that already exist.
import { attempt } from "../calls.js";
import { byId, element, faint, fill } from "../elements.js";
import { formWith, refusal } from "../questions.js";
import { language, listed, tr } from "../messages.js";
import { takeFiles } from "../upload.js";
import { refresh, status } from "./project.js";

let file = null; // being read, or refused and waiting for other options
let isReading = false;
let added = null;
let problem = null;
let answers = {}; // to the questions about the file

async function add(chosen, given = {}) {
  if (!chosen || isReading) return;
  [file, answers, added, problem, isReading] = [chosen, given, null, null, true];
  draw();
  const isFirst = !status.rows;
  const outcome = await attempt("api/add-file", formWith(file, answers));
  [added, problem] = [await outcome.response?.json(), outcome.problem];
  isReading = false;
  if (added) file = null;
  if (added && isFirst) location.hash = added.notes.length ? "data" : "label";
  await refresh();
  draw();
}

// A refusal is in the language that the file was sent in. It changed nothing, so the file can be sent again.
export const askAgain = () => problem && add(file, answers);

function whatWasAdded({ source, rows, labels, text }) {
  const columns = listed(text);
  return tr("{source} is in. New rows: {rows:,}. New labels: {labels:,}. The text is in: {columns}.", { source, rows, labels, columns });
}

export function draw() {
  const names = Object.values(status.files);
  fill(
    byId("outcome"),
    isReading && faint(tr("Reading {name}…", { name: file.name }), "p"),
    problem && refusal(problem, (answer) => add(file, { ...answers, ...answer })),
    file &&
      !isReading &&
      element("p", {}, element("button", { type: "button", onclick: () => add(file) }, tr("Try {name} again", { name: file.name }))),
    added && element("p", {}, whatWasAdded(added)),
    added?.notes_by_language[language].map((note) => faint(note, "p")),
    names.length > 0 && faint(tr("In the project: {names}", { names: listed(names) }), "p"),
  );
}

// A file is only taken where it is asked for. Dragged over another view, it opens this one.
takeFiles({
  onChoice: (files) => add(files[0]),
  onDrag(dropped) {
    if (byId("data-view").hidden) location.hash = "data";
    else if (dropped) add(dropped[0]);
  },
});
