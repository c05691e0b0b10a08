import { tell } from "./calls.js";
import * as classify from "./classify.js";
import { byId, element, fill, notice, showView } from "./elements.js";
import * as file from "./file.js";
import { message, ready, switchLanguage, tr, translate, trn } from "./messages.js";
import * as search from "./search.js";
import { health, refresh, served, watch } from "./served.js";

const VIEWS = { classify, file, search };
const KIND_OF = { classify: "model", file: "model", search: "index" };
const ABOUT = {
  model: ({ classes, rows, method }) =>
    trn("{count:,} class, learned from {rows:,} rows by {method}", "{count:,} classes, learned from {rows:,} rows by {method}", {
      count: classes.length,
      rows,
      method: method.split(":")[0],
    }),
  index: ({ rows }) => trn("{count:,} document", "{count:,} documents", { count: rows }),
};
const REPLACED = {
  model: message("This model was retrained while the page was open. The new version is in use."),
  index: message("This index was rebuilt while the page was open. Your marks follow their documents."),
};
const KINDS = Object.keys(ABOUT);
const inUse = {}; // of each kind: what the server lists, with when it was `loaded` and whether it `isReplacement`

// The choice outlasts a reload. The views hear of it only when it is another file, or another version.
function choose(kind) {
  const chosen = served[kind].find(({ name }) => name === sessionStorage.getItem(kind)) ?? served[kind][0];
  fill(byId(kind), served[kind].map(({ name }) => element("option", { value: name, selected: name === chosen.name }, name)));
  if (!chosen) return;
  const [before, loaded] = [inUse[kind], health[chosen.name]?.loaded];
  const isReplacement = before?.name === chosen.name;
  if (isReplacement && before.loaded === loaded) return;
  inUse[kind] = { ...chosen, loaded, isReplacement };
  for (const [name, view] of Object.entries(VIEWS)) if (KIND_OF[name] === kind) view.use(inUse[kind]);
}

function draw() {
  const offered = Object.keys(VIEWS).filter((view) => served[KIND_OF[view]].length);
  const shown = offered.find((view) => `#${view}` === location.hash) ?? offered[0];
  showView(shown, offered);
  for (const kind of KINDS) byId(`${kind}-source`).hidden = kind !== KIND_OF[shown];
  if (shown) {
    drawSource(KIND_OF[shown]);
    VIEWS[shown].draw();
  }
  translate();
}

function drawSource(kind) {
  const { problem, drift } = health[inUse[kind].name] ?? {};
  byId(`about-${kind}`).textContent = ABOUT[kind](inUse[kind]);
  fill(
    byId(`${kind}-news`),
    inUse[kind].isReplacement && notice(tr(REPLACED[kind])),
    problem && notice(tr("Its file has changed but cannot be loaded, so the earlier version is in use. {cause}", { cause: problem })),
    drift?.drifted &&
      notice(tr("The rows that this model answered lately differ from those that it was validated on, so it may be less accurate on them.")),
  );
}

for (const kind of KINDS) {
  byId(kind).onchange = () => {
    sessionStorage.setItem(kind, byId(kind).value);
    choose(kind);
    draw();
  };
}
byId("language").onclick = async () => {
  await switchLanguage();
  tell("");
  classify.askAgain();
  file.askAgain();
  draw();
  refresh();
};
addEventListener("hashchange", () => {
  tell("");
  draw();
});
ready.then(translate);
watch(() => {
  KINDS.forEach(choose);
  draw();
});
