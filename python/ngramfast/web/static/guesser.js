// The two-language guesser: its three texts, the smoothing, and the verdict.

import { Channel } from "./api.js";
import { byId, element, number } from "./dom.js";
import { bigrams, showEvidence } from "./evidence.js";
import { TESTS, TRAINING } from "./samples.js";
import { source } from "./source.js";

const channel = new Channel("guess", byId("guess-error"), show);
let sources = [];

export function startGuesser() {
  sources = [
    source("text1", TRAINING, "English", refresh),
    source("text2", TRAINING, "French", refresh),
    source("test", TESTS, "A sentence in English", refresh),
  ];
  byId("smoothing").addEventListener("change", refresh);
  refresh();
}

function refresh() {
  const texts = sources.map((text) => text());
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
