// The two-language guesser: its three texts, the smoothing, and the verdict.

import { Channel, call } from "./api.js";
import { byId, element, number } from "./dom.js";
import { bigrams, showEvidence } from "./evidence.js";
import { TESTS, TRAINING } from "./samples.js";

const channel = new Channel("guess", byId("guess-error"), show);

export function startGuesser() {
  source("text1", TRAINING, "English");
  source("text2", TRAINING, "French");
  source("test", TESTS, "A sentence in English");
  byId("smoothing").addEventListener("change", refresh);
  refresh();
}

/** Lets the text `id` be typed, picked from `samples`, or read from a file. */
function source(id, samples, first) {
  const box = byId(id);
  const [menu, picker] = byId(`source-${id}`).querySelectorAll("select, input[type=file]");
  const own = new Option("Your own text", "");
  // What was last typed or opened, so that trying a sample does not lose it.
  let ownText = "";
  const keep = (name) => {
    [ownText, own.text, menu.value] = [box.value, name, ""];
    refresh();
  };
  menu.append(...Object.keys(samples).map((name) => new Option(name)), own);
  [menu.value, box.value] = [first, samples[first]];
  menu.addEventListener("change", () => {
    box.value = samples[menu.value] ?? ownText;
    refresh();
  });
  box.addEventListener("input", () => keep("Your own text"));
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    picker.value = "";
    if (!file) return;
    try {
      box.value = await read(file);
      keep(file.name);
    } catch (error) {
      byId("guess-error").textContent = `${file.name}: ${error.message}`;
      byId("guess-error").scrollIntoView({ block: "nearest" });
    }
  });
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

function refresh() {
  const texts = ["text1", "text2", "test"].map((id) => byId(id).value);
  if (!texts.every((text) => /[^ \t-\r]/.test(text))) {
    channel.cancel();
    show(null);
    byId("guess-error").textContent = "";
    byId("reason").textContent = "Give two training texts and a test text.";
    return;
  }
  const [text1, text2, test] = texts;
  const smoothing = byId("smoothing").querySelector(":checked").value;
  byId("outcome").ariaBusy = "true";
  channel.ask({ text1, text2, test, smoothing }, text1.length + text2.length + test.length);
}

function show(answer) {
  byId("outcome").ariaBusy = "false";
  const winner = answer?.verdict.match(/\d$/)?.[0];
  byId("verdict").textContent = answer?.verdict ?? "";
  byId("verdict").className = winner ? `side${winner}` : "toneless";
  byId("reason").textContent = answer ? reason(answer, winner) : "";
  byId("weights").replaceChildren();
  for (const side of [1, 2]) {
    const weights = answer?.weights.filter(({ weight }) => weight > 0 === (side === 1)) ?? [];
    const by = ({ weight, count }) => `by ${number(Math.abs(weight), 2)}, ×${number(count)}`;
    if (weights.length) {
      byId("weights").append(
        element("dt", {}, `Favouring ${side}`),
        element("dd", { className: `side${side}` }, ...bigrams(weights, by)),
      );
    }
    showEvidence(answer, side);
  }
}

function reason({ logprob1, logprob2 }, winner) {
  if (logprob1 === null && logprob2 === null) {
    return (
      "Each training text lacks a bigram of the test text, so both probabilities are zero. " +
      "Smoothing removes the zeros."
    );
  }
  if (!winner) return "Both languages give the test text the same probability.";
  if (logprob1 === null || logprob2 === null) {
    return `Language ${3 - winner} lacks a bigram of the test text, so its probability is zero.`;
  }
  const powers = Math.abs(logprob1 - logprob2) / Math.LN10;
  const times = powers < 6 ? number(10 ** powers, powers < 2 ? 2 : 0) : `about 10${raised(powers)}`;
  return `The test text is ${times} times as probable in language ${winner}.`;
}

const raised = (power) => power.toFixed(0).replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]);
