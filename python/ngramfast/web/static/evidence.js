// What one language makes of the test text: its probability, its unseen bigrams and its table.

import { byId, element, number } from "./dom.js";

const LISTED = 12;

export const bigrams = (entries, describe) =>
  entries.map((entry) => element("bdi", { title: describe(entry) }, entry.label));

export function showEvidence(answer, side) {
  const card = byId(`evidence${side}`);
  card.hidden = !answer;
  if (!answer) return;
  const [logprob, unseen, table] = ["logprob", "unseen", "table"].map((it) => answer[it + side]);
  const passage = element("p", { className: "passage", dir: "auto", tabIndex: 0 });
  passage.append(...marked(answer.counted, unseen));
  const size = `${number(table.total)} bigrams, ${number(table.distinct)} distinct`;
  const listed = bigrams(unseen.slice(0, LISTED), ({ line }) => `first on line ${number(line)}`);
  if (unseen.length > LISTED) listed.push("…");
  const note = (text) => element("p", { className: "note" }, text);
  card.replaceChildren(
    card.firstElementChild,
    element(
      "dl",
      {},
      element("dt", {}, "Log probability"),
      element("dd", {}, (logprob === null ? "-∞" : number(logprob, 2)).replace("-", "−")),
      element("dt", {}, "Unseen bigrams"),
      element("dd", {}, ...(listed.length ? listed : ["none"])),
    ),
    element(
      "div",
      {},
      element("h3", {}, "Where they are in the test text"),
      passage,
      note(answer.truncated ? "Only the start is shown; the verdict is for all of it." : ""),
    ),
    element(
      "div",
      {},
      element("h3", {}, `Table of ${size}`),
      heatMap(table, side),
      note("First character by row, second by column. Stronger colour is commoner."),
    ),
  );
}

/** `text`, with both characters of each of the `unseen` bigrams inside a mark. */
function marked(text, unseen) {
  const missing = new Set(unseen.map(({ bigram }) => bigram));
  const characters = [...text];
  // The first character follows a space.
  const endsUnseen = characters.map((it, at) => missing.has((characters[at - 1] ?? " ") + it));
  const runs = [];
  characters.forEach((character, at) => {
    const isMarked = endsUnseen[at] || endsUnseen[at + 1] === true;
    if (runs.at(-1)?.isMarked !== isMarked) runs.push({ isMarked, text: "" });
    runs.at(-1).text += isMarked && character === "\n" ? "↵\n" : character;
  });
  return runs.map((run) => (run.isMarked ? element("mark", {}, run.text) : run.text));
}

function heatMap({ labels, counts, shades }, side) {
  const head = (label, scope) =>
    element("th", { scope, title: label, className: label.length > 3 ? "long" : "" }, label);
  const rows = labels.map((first, row) => {
    const cells = labels.map((second, column) => {
      const cell = element("td", { title: `${first}${second}: ${number(counts[row][column])}` });
      cell.style.setProperty("--shade", shades[row][column]);
      return cell;
    });
    return element("tr", {}, head(first, "row"), ...cells);
  });
  const columns = element("tr", {}, element("td"), ...labels.map((it) => head(it, "col")));
  return element(
    "table",
    { className: "heat", ariaLabel: `Heat map of the bigrams of language ${side}` },
    element("thead", {}, columns),
    element("tbody", {}, ...rows),
  );
}
