// The box that takes files, chosen or dropped.
import { byId } from "./elements.js";

// `onDrag` hears of each step of a drag, with the files once they are dropped.
export function takeFiles({ onChoice, onDrag, isOn = () => true }) {
  byId("upload").onchange = ({ target }) => {
    onChoice(target.files);
    target.value = ""; // so that choosing the same file again counts as a change
  };
  byId("file-options").onsubmit = (event) => event.preventDefault();
  // The whole page listens: a file that missed the box would make the browser leave the page.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!isOn() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", kind === "dragover");
      onDrag(kind === "drop" ? event.dataTransfer.files : null);
    });
  }
}
