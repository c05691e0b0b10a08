import { attempt, downloadLink } from "./calls.js";
import { button, byId, element, faint, fill, notice } from "./elements.js";
import { formWith, refusal, remedy } from "./questions.js";
import { refresh } from "./served.js";
import { STATUSES } from "./statuses.js";
import { takeFiles } from "./upload.js";
import { listed, message, tr } from "./messages.js";

const ROLES = { text: message("text"), id: message("id"), number: message("number"), category: message("category") };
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

// The server's sentences are in the language that a file was sent in, so a file that got any is sent again.
export function askAgain() {
  const hasSentences = ({ summary }) => !summary || summary.notes.length + summary.problems.length > 0;
  for (const upload of uploads.filter(({ outcome }) => !outcome || hasSentences(outcome))) {
    classify(upload, { ...upload.answers });
  }
}

export const draw = () => uploads.forEach(drawCard);

function drawCard(upload) {
  const { file, card, answers, outcome } = upload;
  if (!outcome) return fill(card, faint(tr("Classifying {name}…", { name: file.name }), "p"));
  const { problem, by, summary, link } = outcome;
  const onAnswer = (answer) => classify(upload, { ...answers, ...answer });
  const again = (kept) => button(tr("Classify again"), () => classify(upload, { ...kept }));
  const heading = (title, ...buttons) =>
    element("p", { className: "actions" }, element("b", {}, title), buttons, button(tr("Dismiss"), () => dismiss(upload)));
  if (problem) return fill(card, heading(file.name, again({})), refusal(problem, onAnswer));
  const isStale = by.name !== model.name || by.loaded !== model.loaded;
  fill(
    card,
    heading(tr("{name} is classified. Rows: {rows:,}", { name: file.name, rows: summary.counts.rows }), isStale && again(answers)),
    isStale && notice(whyStale(by)),
    element("p", { className: "chips" }, badges(summary.counts)),
    summary.columns_read.map(columnsRead),
    remarks(summary, onAnswer),
    fill(link, tr("Download {name}", { name: link.download })),
  );
}

function whyStale({ name }) {
  if (name === model.name) return tr("These answers are from before the model was retrained.");
  return tr("These answers are from the model {name}.", { name });
}

function driftWarning(precision) {
  if (precision) {
    return tr(
      "These rows differ from those that the model was validated on, so its promised precision of {precision} may not hold.",
      { precision },
    );
  }
  return tr("These rows differ from those that the model was validated on, so the accuracy measured in training may not hold.");
}

function badges(counts) {
  return Object.keys(STATUSES).filter((status) => counts[status]).map((status) =>
    element("span", { className: `badge ${status}` }, `${tr(STATUSES[status])} ${counts[status].toLocaleString("en")}`),
  );
}

function columnsRead({ sheet, columns }) {
  const named = Object.entries(columns).map(([name, role]) => tr("{name} ({role})", { name, role: tr(ROLES[role]) }));
  if (sheet === undefined) return faint(tr("Columns read: {columns}", { columns: listed(named) }), "p");
  return faint(tr("Columns read from the sheet {sheet}: {columns}", { columns: listed(named), sheet }), "p");
}

function remarks({ counts, problems, notes, guarded, drifted, precision }, onAnswer) {
  const withRemedy = (remark) => {
    const form = remedy(remark, onAnswer);
    return [notice(remark.detail), form && element("details", {}, element("summary", {}, tr("Read it another way")), form)];
  };
  return [
    drifted && notice(driftWarning(precision)),
    counts.unfamiliar > 0 && notice(tr("Rows for review that are unlike the training rows: {count:,}", { count: counts.unfamiliar })),
    notes.map(withRemedy),
    counts.problems > 0 &&
      notice(tr("Rows with a problem: {count:,}. The download says what is wrong with each, under “problem”.", { count: counts.problems })),
    problems.map(withRemedy),
    guarded && notice(tr("Cells that a spreadsheet would run as formulas got an apostrophe in front, which keeps them text.")),
  ];
}

byId("file-options").onchange = ({ target }) => {
  for (const upload of lastAdded) {
    const { [target.name]: overruled, ...answers } = upload.answers;
    classify(upload, answers);
  }
};

takeFiles({
  isOn: () => model !== undefined,
  onChoice: add,
  onDrag(dropped) {
    if (!dropped) return;
    location.hash = "file";
    add(dropped);
  },
});
