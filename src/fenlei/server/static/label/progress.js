// How far the work is, how good the model is, and what can be taken away.
import { call, downloadLink } from "../calls.js";
import { button, byId, element, faint, fill } from "../elements.js";
import { language, message, tr } from "../messages.js";
import { chart } from "./chart.js";
import { percent, post, refresh, status } from "./project.js";

const PRECISIONS = [0.8, 0.9, 0.95, 0.98, 0.99];
const MIN_SAMPLE_ROWS = 30;
// By whether more labels pay.
const OUTLOOKS = {
  true: { title: message("More labels still pay."), className: "accepted" },
  false: { title: message("More labels add little."), className: "review" },
  null: { title: message("The gains may be slowing.") },
};
const preparing = new Set();
let drawnDownloads;

export function draw() {
  const { estimates, curve } = status;
  byId("progress").hidden = !status.rows;
  byId("count").textContent = status.labelled.toLocaleString("en");
  byId("of-rows").textContent = tr("labelled, of {rows:,}", { rows: status.rows });
  byId("accuracy-title").textContent = status.multilabel ? tr("All labels right") : tr("Accuracy");
  fill(byId("accuracy"), figure(estimates?.accuracy, estimates?.accuracy_ci));
  fill(byId("coverage"), status.precision ? figure(estimates?.coverage, estimates?.coverage_ci) : figure());
  fill(byId("curve"), curve.length > 1 && [element("h2", {}, tr("Learning curve")), chart(curve)]);
  drawPrecision();
  drawOutlook();
  fill(byId("basis"), basis().map((sentence) => element("span", {}, sentence)));
  drawDownloads();
}

function figure(share, interval) {
  if (share === undefined) return element("strong", { className: "unknown" }, "–");
  return [element("strong", {}, percent(share)), faint(interval.map(percent).join(" – "), "div")];
}

function drawPrecision() {
  if (document.activeElement === byId("precision")) return;
  const levels = [...new Set([...PRECISIONS, status.precision ?? 0, 0])].sort();
  const words = (level) => (level ? `${+(100 * level).toFixed(2)}%` : tr("not set"));
  const option = (level) => element("option", { value: level, selected: level === (status.precision ?? 0) }, words(level));
  fill(byId("precision"), levels.map(option));
}

function drawOutlook() {
  const { outlook } = status;
  const points = Math.max(0, 100 * (outlook?.gain ?? 0)).toFixed(1);
  const { title, className = "" } = OUTLOOKS[outlook?.pays] ?? { title: message("Keep going.") };
  const detail = outlook
    ? tr("The last doubling added about {points} points.", { points })
    : tr("It is too early to measure what more labels bring.");
  byId("outlook").className = className;
  fill(byId("outlook"), element("b", {}, tr(title)), " ", detail);
}

function basis() {
  const { estimates, sample, encoded, problem } = status;
  return [
    estimates
      ? tr("From {rows:,} random rows; 95% intervals.", { rows: estimates.rows })
      : tr("Estimates begin at {needed} random rows. So far: {rows}.", { needed: MIN_SAMPLE_ROWS, rows: Math.min(sample, MIN_SAMPLE_ROWS) }),
    encoded !== null && encoded < 1 && !problem && tr("Encoding in the background: {share}", { share: `${Math.floor(100 * encoded)}%` }),
    problem && tr("Training did not work. {cause}", { cause: problem }),
  ].filter(Boolean);
}

function drawDownloads() {
  const [hasModel, files] = [status.trained_on !== null, Object.entries(status.files)];
  const offers = [
    { words: tr("Model"), path: "model", body: {}, isReady: hasModel },
    status.encoder && { words: tr("Fast model, no encoder"), path: "model", body: { distil: true }, isReady: hasModel },
    ...files.map(([file, name]) => ({ words: files.length > 1 ? name : tr("Your file"), path: "rows", body: { file: +file }, isReady: true })),
    { words: tr("Report"), path: "report", body: { language }, isReady: !!status.estimates },
  ].filter(Boolean);
  const wanted = JSON.stringify([offers, [...preparing]]);
  if (drawnDownloads !== wanted) fill(byId("downloads"), offers.map(downloadButton));
  drawnDownloads = wanted;
}

function downloadButton({ words, path, body, isReady }) {
  const download = async () => {
    preparing.add(words);
    draw();
    const response = await call(`api/export/${path}`, body);
    const link = response && (await downloadLink(response));
    link?.click();
    if (link) setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    preparing.delete(words);
    draw();
  };
  const isPreparing = preparing.has(words);
  return button(isPreparing ? `${words}…` : words, download, { disabled: !isReady || isPreparing });
}

byId("precision").onchange = async ({ target }) => {
  await post("precision", { precision: +target.value || null });
  target.blur();
  refresh();
};
