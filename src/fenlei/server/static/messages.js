// Text for the user. It is written in English, and looked up in the server's gettext catalogue when it is shown.
const HEADER = "X-Fenlei-Language";
const LANGUAGES = {
  en: { name: "English", tag: "en", other: "zh" },
  zh: { name: "中文", tag: "zh-CN", other: "en" },
};

export let language = "en";
let translations = new Map();

// Against a base without the page's own user and password, which fetch would refuse.
export const address = (path) => new URL(path, location.origin + location.pathname);

// It goes with every call, so that the server's errors and notes are in the page's language.
export const languageHeader = () => ({ [HEADER]: language });

// Unless the person has chosen one, the server picks the language. While it is away, the language stays as it is.
async function load(chosen) {
  const response = await fetch(address("catalogue.json"), { headers: chosen ? { [HEADER]: chosen } : {} }).catch(() => null);
  const catalogue = response?.ok && (await response.json().catch(() => null));
  if (catalogue) [language, translations] = [catalogue.language, new Map(Object.entries(catalogue.messages))];
}

export let ready = load(localStorage.getItem("language"));

export function switchLanguage() {
  ready = ready.then(async () => {
    await load(LANGUAGES[language].other);
    localStorage.setItem("language", language);
  });
  return ready;
}

// Placeholders are Python's: {name}, or {count:,} for a number with thousands marks.
function filled(template, values) {
  return template.replace(/\{(\w+)(:,)?\}/g, (_, name, grouped) => (grouped ? values[name].toLocaleString("en") : values[name]));
}

export const tr = (template, values) => filled(translations.get(template) ?? template, values);

// Chinese has one form for any count.
export const trn = (one, many, values) => filled(translations.get(one) ?? (values.count === 1 ? one : many), values);

// Marks a template for the catalogue. It is given to `tr` later.
export const message = (template) => template;

export const listed = (values) => values.join(tr(", "));

export function translate() {
  const { tag, other } = LANGUAGES[language];
  document.documentElement.lang = tag;
  for (const node of document.querySelectorAll("#language")) node.textContent = LANGUAGES[other].name;
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = tr(node.dataset.say);
  for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = tr(node.dataset.hint);
}
