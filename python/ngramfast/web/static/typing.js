// Suggestions for the text before the caret, and the keys that accept them.

import { Channel } from "./api.js";
import { showCandidates } from "./candidates.js";
import { byId, element } from "./dom.js";

const USUAL = 8;
const STARTERS = 50;
// Only the end of a text decides its next word.
const TAIL = 1024;

export function startTyping(box, model) {
  const chips = byId("suggestions");
  // The text before the caret when it was last asked about, and the answer while that is awaited.
  let asked = null;
  let pending = null;
  let answer = null;
  let chosen = 0;
  // Tab accepts only after typing, so that someone who is tabbing through the page passes by.
  let armed = false;

  const channel = new Channel("suggest", byId("predict-error"), (latest) => {
    [answer, pending, chosen] = [latest, null, 0];
    if (!answer) asked = null;
    const buttons = (answer?.predictions ?? []).map(({ word }, index) =>
      element("button", { type: "button", onclick: () => accept(index) }, word),
    );
    chips.replaceChildren(...buttons);
    if (answer && !buttons.length) {
      chips.append(element("span", { className: "lead" }, "No suggestions"));
    }
    showCandidates(answer, model, USUAL);
    highlight();
  });

  function refresh() {
    const text = box.value.slice(Math.max(box.selectionStart - TAIL, 0), box.selectionStart);
    if (text === asked) return;
    asked = text;
    pending = channel.ask({ text, k: text.trim() ? USUAL : STARTERS });
  }

  function highlight() {
    const word = armed && answer?.predictions[chosen]?.word;
    [...chips.children].forEach((chip, index) =>
      chip.classList.toggle("chosen", Boolean(word) && index === chosen),
    );
    byId("chosen").textContent = word ? `Tab accepts ${word}` : "";
  }

  function arm(state) {
    armed = state;
    highlight();
  }

  /** Inserts a suggestion that is on show, unless it was made for an earlier text. */
  async function accept(index) {
    const { word } = answer.predictions[index];
    refresh();
    if (pending && !(await pending)) return;
    insert(answer?.predictions.find((prediction) => prediction.word === word));
  }

  /** Inserts the chosen suggestion for the text as it is now, waiting for it if need be. */
  async function acceptChosen() {
    if (pending && !(await pending)) return;
    insert(answer?.predictions[chosen]);
  }

  function insert(prediction) {
    if (!prediction) return;
    let end = box.selectionEnd;
    if (/. $/su.test(prediction.insert) && box.value[end] === " ") end += 1;
    box.focus();
    box.setSelectionRange(box.selectionStart - answer.prefix.length, end);
    // Only this way of inserting can be undone with Ctrl-Z.
    if (!document.execCommand("insertText", false, prediction.insert)) {
      box.setRangeText(prediction.insert, box.selectionStart, end, "end");
      box.dispatchEvent(new Event("input"));
    }
  }

  box.addEventListener("keydown", (event) => {
    if (event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return;
    if (event.isComposing) return;
    refresh();
    const count = answer?.predictions.length ?? 0;
    if (event.key === "Escape") {
      arm(false);
    } else if (event.key === "Tab" && armed && (pending || count)) {
      event.preventDefault();
      acceptChosen();
    } else if (event.key === "ArrowDown" && count && box.selectionStart === box.value.length) {
      event.preventDefault();
      chosen = armed ? (chosen + 1) % count : 0;
      arm(true);
    } else if (event.key === "ArrowUp" && armed && chosen > 0) {
      event.preventDefault();
      chosen -= 1;
      highlight();
    }
  });
  box.addEventListener("input", () => {
    armed = box.value !== "";
    refresh();
    if (!pending) highlight();
  });
  box.addEventListener("blur", () => arm(false));
  for (const moved of ["selectionchange", "keyup", "click"]) box.addEventListener(moved, refresh);
  // Keeping the focus in the box keeps a phone's keyboard open.
  chips.addEventListener("mousedown", (event) => event.preventDefault());
  armed = document.activeElement === box && box.value !== "";
  refresh();
}
