// The language of the text, and its spans in colour where there are several.

import { Channel } from "./api.js";
import { barRow, byId, element, percent } from "./dom.js";

const TONES = 6;
// A longer span is shown by its two ends.
const SPAN_LENGTH = 400;
const names = new Intl.DisplayNames("en", { type: "language" });

function nameOf(code) {
  try {
    return code === "und" ? "No language" : names.of(code);
  } catch {
    return code; // A detector of one's own may have any labels.
  }
}

export function startLanguage(box) {
  const channel = new Channel("detect", byId("detect-error"), show);
  const refresh = () => channel.ask({ text: box.value }, box.value.length);
  box.addEventListener("input", refresh);
  refresh();
}

function show(answer, { text }) {
  const known = answer !== null && answer.language !== "und";
  const spans = answer?.spans ?? [];
  const ranking = known ? answer.ranking : [];
  const inText = [...new Set(spans.map(({ language }) => language))].filter((it) => it !== "und");
  const mixed = spans.length > 1;
  const toned = mixed ? inText : [answer?.language];
  const tone = (code) =>
    code !== "und" && toned.includes(code) ? `tone${toned.indexOf(code) % TONES}` : "toneless";

  byId("language").textContent = answer && text.trim() ? nameOf(answer.language) : "";
  byId("language").className = tone(answer?.language);
  byId("confidence").textContent = known
    ? `${answer.language} · ${percent(answer.confidence)} confident`
    : text.trim() ? "" : "Type a few words in any language, or in several.";
  byId("ranking").tBodies[0].replaceChildren(
    ...ranking.map(({ language, confidence }) =>
      barRow(nameOf(language), confidence, [percent(confidence)], tone(language)),
    ),
  );

  byId("mixture").hidden = !mixed;
  const parts = mixed ? cut(text, spans) : [];
  byId("spans").replaceChildren(
    ...parts.map((part, index) => {
      const { language } = spans[index];
      const properties = { className: tone(language), title: nameOf(language) };
      const span = element("span", properties, shortened(part));
      span.dataset.language = language;
      return span;
    }),
  );
  const whole = parts.join("").length === text.length;
  byId("spans-note").textContent =
    inText.map(nameOf).join(", ") + (whole ? "" : ` (the first ${spans.length} spans)`);
}

/** The text of each span. The server counts code points, and JavaScript UTF-16 units. */
function cut(text, spans) {
  let unit = 0;
  return spans.map(({ start, end }) => {
    const from = unit;
    for (let point = start; point < end; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    return text.slice(from, unit);
  });
}

function shortened(text) {
  if (text.length <= SPAN_LENGTH) return text;
  const ends = `${text.slice(0, SPAN_LENGTH / 2)} […] ${text.slice(-SPAN_LENGTH / 2)}`;
  return ends.replace(/\p{Surrogate}/gu, "");
}
