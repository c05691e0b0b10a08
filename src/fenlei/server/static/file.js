import { downloadLink, newest } from "./calls.js";
import { byId, element, faint, fill } from "./elements.js";
import { say } from "./wording.js";

const ask = newest(async (response) => ({
  counts: JSON.parse(response.headers.get("X-Fenlei-Counts")),
  link: await downloadLink(response),
}));
let model, file, outcome; // the outcome is empty while the server works

export function use(chosen) {
  model = chosen;
  if (location.hash !== "#file") file = outcome = null;
  classify(file);
}

async function classify(chosen) {
  if (!chosen) return;
  if (outcome?.link) URL.revokeObjectURL(outcome.link.href);
  [file, outcome] = [chosen, {}];
  draw();
  const form = new FormData(byId("file-options"));
  form.append("file", file);
  outcome = await ask(`api/models/${encodeURIComponent(model.name)}/classify-file`, form);
  draw();
}

export function draw() {
  if (!outcome?.link) return fill(byId("outcome"), outcome && faint(say("working", file.name), "p"));
  const counts = Object.entries(outcome.counts).filter(([, count]) => count);
  const rows = counts.reduce((sum, [, count]) => sum + count, 0);
  const badges = counts.map(([status, count]) =>
    element("span", { className: `badge ${status}` }, `${say(status)} ${count.toLocaleString("en")}`),
  );
  fill(
    byId("outcome"),
    element("p", {}, say("done", file.name, rows)),
    element("p", { className: "chips" }, badges),
    fill(outcome.link, say("download", outcome.link.download)),
  );
}

byId("upload").onchange = ({ target }) => {
  classify(target.files[0]);
  target.value = ""; // so that choosing the same file again counts as a change
};
byId("file-options").onchange = () => classify(file);
byId("file-options").onsubmit = (event) => event.preventDefault();

// A file may be dropped anywhere: one that missed the box would make the browser leave the page.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!model || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    location.hash = "file";
    classify(event.dataTransfer.files[0]);
  });
}
