import { call } from "./calls.js";
import * as classify from "./classify.js";
import { byId, element, fill } from "./elements.js";
import * as file from "./file.js";
import * as search from "./search.js";
import { say, switchLanguage, translate } from "./wording.js";

translate();
const [{ models = [] }, { indexes = [] }] = await Promise.all(
  ["api/models", "api/indexes"].map(async (path) => (await call(path))?.json() ?? {}),
);
const offered = { classify: models.length, file: models.length, search: indexes.length };

function offer(select, choices, ...views) {
  fill(select, choices.map(({ name }) => element("option", {}, name)));
  const use = () => views.forEach((view) => view.use(choices[select.selectedIndex]));
  select.onchange = () => (use(), draw());
  if (choices.length) use();
}

function draw() {
  const views = Object.keys(offered).filter((view) => offered[view]);
  const shown = views.find((view) => `#${view}` === location.hash) ?? views[0];
  for (const tab of document.querySelectorAll("nav a")) {
    const view = tab.hash.slice(1);
    tab.hidden = !offered[view];
    tab.ariaCurrent = view === shown ? "page" : null;
    byId(`${view}-view`).hidden = view !== shown;
  }
  byId("models").hidden = !models.length || shown === "search";
  if (models.length) {
    const { classes, rows, method } = models[byId("model").selectedIndex];
    byId("about-model").textContent = say("aboutModel", classes.length, rows, method.split(":")[0]);
  }
  if (indexes.length) byId("about-index").textContent = say("aboutIndex", indexes[byId("index").selectedIndex].rows);
  for (const view of [classify, file, search]) view.draw();
  translate();
}

offer(byId("model"), models, classify, file);
offer(byId("index"), indexes, search);
byId("language").onclick = () => (switchLanguage(), draw());
addEventListener("hashchange", () => ((byId("error").hidden = true), draw()));
draw();
