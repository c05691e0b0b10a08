import { attempt, downloadLink } from "./calls.js";
import { button, byId, element, faint, fill, notice } from "./elements.js";
import { formWith, refusal, remedy } from "./questions.js";
import { refresh } from "./served.js";
import { say } from "./wording.js";

const STATUSES = ["accepted", "review", "no-evidence"];
let model;
let uploads = []; // the newest first. Each has a `file`, its `card`, the user's `answers` and then an `outcome`.
let lastAdded = [];
let queue = Promise.resolve(); // one at a time, so that the browser keeps connections free for other calls

export function use(chosen) {
  model = chosen;
}

function add(files) {
  if (!files.length) return;
  lastAdded = [...files].map((file) => ({ file, card: element("article") }));
  uploads = [...lastAdded, ...uploads];
  byId("outcome").prepend(...lastAdded.map(({ card }) => card));
  for (const upload of lastAdded) classify(upload, {});
}

function classify(upload, answers) {
  forgetOutcome(upload);
  upload.answers = answers;
  drawCard(upload);
  const isWanted = () => upload.answers === answers && uploads.includes(upload);
  const run = async () => {
    if (!isWanted()) return;
    const outcome = await send(upload);
    if (isWanted()) drawCard(Object.assign(upload, { outcome }));
  };
  queue = queue.then(run, run);
}

async function send({ file, answers }) {
  await refresh();
  const by = model;
  const path = `api/models/${encodeURIComponent(by.name)}/classify-file`;
  const { response, problem } = await attempt(path, formWith(file, { ...answers, summary: true }));
  const parts = await response?.formData().catch(() => null);
  if (!parts) return { problem: problem ?? {} };
  return { by, summary: JSON.parse(parts.get("summary")), link: await downloadLink(response, parts.get("file")) };
}

function forgetOutcome(upload) {
  if (upload.outcome?.link) URL.revokeObjectURL(upload.outcome.link.href);
  upload.outcome = null;
}

function dismiss(upload) {
  forgetOutcome(upload);
  uploads = uploads.filter((other) => other !== upload);
  upload.card.remove();
}

export const draw = () => uploads.forEach(drawCard);

function drawCard(upload) {
  const { file, card, answers, outcome } = upload;
  if (!outcome) return fill(card, faint(say("working", file.name), "p"));
  const { problem, by, summary, link } = outcome;
  const onAnswer = (answer) => classify(upload, { ...answers, ...answer });
  const again = (kept) => button(say("classifyAgain"), () => classify(upload, { ...kept }));
  const heading = (title, ...buttons) =>
    element("p", { className: "actions" }, element("b", {}, title), buttons, button(say("dismiss"), () => dismiss(upload)));
  if (problem) return fill(card, heading(file.name, again({})), refusal(problem, onAnswer));
  const isStale = by.name !== model.name || by.loaded !== model.loaded;
  fill(
    card,
    heading(say("done", file.name, summary.counts.rows), isStale && again(answers)),
    isStale && notice(by.name === model.name ? say("earlierModel") : say("otherModel", by.name)),
    element("p", { className: "chips" }, badges(summary.counts)),
    summary.columns_read.map(columnsRead),
    remarks(summary, onAnswer),
    fill(link, say("download", link.download)),
  );
}

function badges(counts) {
  return STATUSES.filter((status) => counts[status]).map((status) =>
    element("span", { className: `badge ${status}` }, `${say(status)} ${counts[status].toLocaleString("en")}`),
  );
}

function columnsRead({ sheet, columns }) {
  const named = Object.entries(columns).map(([name, role]) => say("inRole", name, say(`role-${role}`)));
  return faint(say(sheet === undefined ? "columnsRead" : "sheetRead", named.join(say("listSeparator")), sheet), "p");
}

function remarks({ counts, problems, notes, guarded, drifted, precision }, onAnswer) {
  const withRemedy = (remark) => {
    const form = remedy(remark, onAnswer);
    return [notice(remark.detail), form && element("details", {}, element("summary", {}, say("readOtherwise")), form)];
  };
  return [
    drifted && notice(precision ? say("driftFromPrecision", precision) : say("drift")),
    counts.unfamiliar > 0 && notice(say("unfamiliarRows", counts.unfamiliar)),
    notes.map(withRemedy),
    counts.problems > 0 && notice(say("problemRows", counts.problems)),
    problems.map(withRemedy),
    guarded && notice(say("guarded")),
  ];
}

byId("upload").onchange = ({ target }) => {
  add(target.files);
  target.value = ""; // so that choosing the same file again counts as a change
};
byId("file-options").onchange = ({ target }) => {
  for (const upload of lastAdded) {
    const { [target.name]: overruled, ...answers } = upload.answers;
    classify(upload, answers);
  }
};
byId("file-options").onsubmit = (event) => event.preventDefault();

// A file may be dropped anywhere: one that missed the box would make the browser leave the page.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!model || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    location.hash = "file";
    add(event.dataTransfer.files);
  });
}
