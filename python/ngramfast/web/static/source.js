// One of the guesser's texts, which can be typed, picked from samples, or read from a file.

import { call } from "./api.js";
import { byId, element } from "./dom.js";

const OWN = "Your own text";
const SHORTENED = "Only the start is shown; all of it counts. ";
// A text box takes many seconds to lay out a book, so it gets only the start of one.
const EDITABLE = 100_000;
const PREVIEW = 5000;

/** Sets up the box `id` with the `first` of `samples`. Returns a function that gives its text. */
export function source(id, samples, first, changed) {
  const [box, card] = [byId(id), byId(`source-${id}`)];
  const [menu, picker] = card.querySelectorAll("select, input[type=file]");
  const own = new Option(OWN, "");
  const clear = element("button", { type: "button" }, "Clear");
  const notice = element("p", { className: "note" }, SHORTENED, clear);
  // What was last typed or opened, so that trying a sample does not lose it.
  let ownText = "";
  const text = () => samples[menu.value] ?? ownText;

  function display() {
    box.readOnly = text().length > EDITABLE;
    box.value = box.readOnly ? text().slice(0, PREVIEW) : text();
    notice.hidden = !box.readOnly;
  }

  function keep(latest, name = OWN) {
    [ownText, own.text, menu.value] = [latest, name, ""];
    changed();
  }

  function replace(latest, name) {
    keep(latest, name);
    display();
  }

  menu.append(...Object.keys(samples).map((name) => new Option(name)), own);
  menu.value = first;
  box.after(notice);
  display();
  menu.addEventListener("change", () => {
    display();
    changed();
  });
  box.addEventListener("input", () => keep(box.value));
  box.addEventListener("paste", (event) => {
    const pasted = event.clipboardData.getData("text/plain");
    if (!pasted || (pasted.length <= EDITABLE && !box.readOnly)) return;
    event.preventDefault();
    const rest = box.readOnly ? "" : box.value;
    replace(rest.slice(0, box.selectionStart) + pasted + rest.slice(box.selectionEnd));
  });
  clear.addEventListener("click", () => {
    replace("");
    box.focus();
  });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    picker.value = "";
    if (!file) return;
    try {
      replace(await read(file), file.name);
    } catch (error) {
      byId("guess-error").textContent = `${file.name}: ${error.message}`;
      byId("guess-error").scrollIntoView({ block: "nearest" });
    }
  });
  return text;
}

async function read(file) {
  const { limits } = await call("info", {});
  if (file.size > limits.body_bytes) throw new Error("this is too large here; use ngramfast guess");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("this is not UTF-8 text; save it as that, or paste its contents");
  }
}
