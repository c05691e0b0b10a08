// What the server could not settle about a file or a record, put to the user.
// An answer is an object from an option's name to its value, or to a list of values.
import { sentenceFor } from "./calls.js";
import { button, byId, element, faint } from "./elements.js";
import { message, tr } from "./messages.js";

const DATE_ORDERS = { ymd: message("year, month, day"), dmy: message("day, month, year"), mdy: message("month, day, year") };

// For each option that can be asked for: the question, the words for a choice, and whether several may be chosen.
const QUESTIONS = {
  text: { question: message("Which columns hold the text?"), several: true },
  sheet: { question: message("Which sheets are to be read?"), several: true },
  label: { question: message("Which column holds the class?") },
  decimal: {
    question: message("Which number does {example} stand for?"),
    words: (mark, example) => example.normalize("NFKC").replace(/[.,]/g, (found) => (found === mark ? "." : "")),
  },
  date_order: { question: message("In which order is the date {example} written?"), words: (order) => tr(DATE_ORDERS[order]) },
  label_separator: {
    question: message("Is {example} one class or several labels?"),
    words: (separator) => (separator ? tr("Several labels") : tr("One class")),
  },
  missing_label: {
    question: message("What does the label -1 stand for?"),
    words: (label) => (label ? tr("The row has no label") : tr("A class")),
  },
};

const controlFor = (option) => byId("file-options").elements.namedItem(option);
const valuesOf = (control) => control.value.split("\n");

// The page's options, except where an answer about this file overrules them.
export function formWith(file, answers) {
  const chosen = Object.fromEntries([...byId("file-options").elements].map((control) => [control.name, valuesOf(control)]));
  const form = new FormData();
  for (const [name, values] of Object.entries({ ...chosen, ...answers })) {
    for (const value of [values].flat()) form.append(name, value);
  }
  form.append("file", file);
  return form;
}

export function refusal(problem, onAnswer, { ofFile = true } = {}) {
  if (QUESTIONS[problem.question?.option]) return [ask(problem.question, onAnswer), ofFile && faint(problem.detail, "p")];
  const sentence = element("p", { className: "refusal", role: "alert" }, sentenceFor(problem));
  return [sentence, ofFile && remedy(problem, onAnswer)];
}

// Copies of the page's controls for the options that a message bears on, if it has any.
export function remedy({ options = [] }, onAnswer) {
  const labels = options.filter(controlFor).map((option) => controlFor(option).closest("label").cloneNode(true));
  const controls = labels.map((label) => label.querySelector("[name]"));
  const answer = () => onAnswer(Object.fromEntries(controls.map((control) => [control.name, valuesOf(control)])));
  return labels.length > 0 && questionForm(answer, labels, element("button", {}, tr("Read the file again")));
}

function ask({ option, choices, example }, onAnswer) {
  const { question, several, words = (choice) => choice } = QUESTIONS[option];
  const heading = element("p", {}, element("strong", {}, tr(question, { example })));
  if (!several) {
    const buttons = choices.map((choice) => button(words(choice, example), () => onAnswer({ [option]: choice }), { className: "" }));
    return element("div", { className: "question" }, heading, element("p", { className: "actions" }, buttons));
  }
  const send = element("button", { disabled: true }, tr("Read the file again"));
  const ticked = () => choices.filter((_, at) => boxes[at].checked);
  const boxes = choices.map(() => element("input", { type: "checkbox", onchange: () => (send.disabled = !ticked().length) }));
  const labels = boxes.map((box, at) => element("label", {}, box, choices[at]));
  return questionForm(() => onAnswer({ [option]: ticked() }), heading, element("p", { className: "actions" }, labels), send);
}

function questionForm(act, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    act();
  };
  return element("form", { className: "question", onsubmit }, content);
}
