// The bar chart of the candidates, and which order of the model answered.

import { barRow, byId, element, isolated, number, percent } from "./dom.js";

const KINDS = { backoff: "back-off", "kneser-ney": "Kneser-Ney", arpa: "ARPA" };

export function showModel({ model, languages, version }) {
  const ngrams = model.sizes.reduce((sum, size) => sum + size);
  byId("score-name").textContent = model.scores === "counts" ? "Count" : "Probability";
  byId("about").textContent = [
    `${model.order}-gram ${KINDS[model.smoothing]} model of ${number(ngrams)} n-grams`,
    `${model.tokenizer} tokenizer`,
    `${languages.length} ${languages.length === 1 ? "language" : "languages"}`,
    `ngramfast ${version}`,
  ].join(" · ");
}

export function showCandidates(answer, model, most) {
  const predictions = answer?.predictions.slice(0, most) ?? [];
  const best = Math.max(...predictions.map(({ score }) => score));
  const longest = Math.max(...predictions.map(({ order }) => order));
  const figure = model.scores === "counts" ? number : percent;
  const rows = predictions.map(({ word, score, order }) => {
    const className = order < longest ? "backed-off" : "";
    return barRow(word, score / best, [figure(score), `${order}-gram`], className);
  });
  byId("candidates").tBodies[0].replaceChildren(...rows);
  byId("candidates").hidden = !rows.length;
  byId("answered").replaceChildren(...(answer ? explanation(answer, model) : []));
}

function explanation({ predictions, context, prefix }, model) {
  const quoted = (text) => ["“", isolated(text), "”"];
  if (!predictions.length) {
    return prefix ? ["The model has no word that starts with ", ...quoted(prefix), "."] : [];
  }
  const { order } = predictions[0];
  const used = order > 1 ? context.slice(1 - order) : [];
  const parts = ["A ", element("b", {}, `${order}-gram`), " answered"];
  const separator = model.tokenizer === "chars" ? "" : " ";
  if (used.length) parts.push(", after ", ...quoted(used.join(separator)));
  else parts.push(order > 1 ? ", at the start of a sentence" : ", without context");
  if (prefix) parts.push(", completing ", ...quoted(prefix));
  return [...parts, "."];
}
