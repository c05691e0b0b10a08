import { tell } from "../calls.js";
import { byId, showView } from "../elements.js";
import { ready, switchLanguage, translate } from "../messages.js";
import * as classes from "./classes.js";
import * as data from "./data.js";
import * as labelled from "./labelled.js";
import * as label from "./labelling.js";
import * as progress from "./progress.js";
import { refresh, status, watch } from "./project.js";

const POLL_MILLISECONDS = 1500;
const views = { label, labelled, classes, data };

function shownView() {
  const asked = location.hash.slice(1);
  if (!status.rows) return "data";
  return Object.hasOwn(views, asked) ? asked : "label";
}

function draw() {
  translate();
  if (!status) return;
  const shown = shownView();
  showView(shown, status.rows ? Object.keys(views) : ["data"]);
  byId("project-name").textContent = status.name;
  document.title = `${status.name} · fenlei`;
  progress.draw();
  views[shown].draw();
}

function open() {
  document.activeElement.blur(); // or Enter would follow the link again
  draw();
  if (status) views[shownView()].open?.();
}

ready.then(translate);
watch((before) => (before?.rows === status.rows ? draw() : open()));
byId("language").onclick = async ({ target }) => {
  target.blur();
  await switchLanguage();
  tell("");
  data.askAgain();
  draw();
  refresh();
};
addEventListener("hashchange", () => {
  tell("");
  open();
});
for (;;) {
  if (!document.hidden || !status) await refresh();
  await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
}
