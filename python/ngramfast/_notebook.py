"""The HTML that notebooks show for models and results.

Text takes the notebook's own colour and fills are translucent, so one style suits any theme.
"""

from collections.abc import Iterable
from html import escape

from ngramfast._core import (
    BigramModel,
    Detector,
    Evaluation,
    Guess,
    Measurement,
    Prediction,
    WordModel,
)
from ngramfast._heatmap import heat_maps, readable, spelled

HEAT_MAP_SIZE = 16
LISTED = 8
LISTED_LANGUAGES = 30
VALUE_LENGTH = 240
CELL = "padding:2px 12px 2px 0;text-align:left"

Facts = Iterable[tuple[str, str]]


def html(obj: object) -> str:
    """A small, self-contained description of one of the package's models or results."""
    picture = ""
    match obj:
        case BigramModel():
            facts, picture = table_facts(obj), heat_map(obj)
        case Guess():
            facts = guess_facts(obj)
        case WordModel():
            facts = model_facts(obj)
        case Detector():
            facts = detector_facts(obj)
        case Prediction():
            facts = prediction_facts(obj)
        case Evaluation():
            facts = evaluation_facts(obj)
        case Measurement():
            facts = measurement_facts(obj)
        case _:
            raise TypeError(f"there is no notebook display for {type(obj).__name__}")
    rows = "".join(
        f'<tr><th style="{CELL};font-weight:normal;opacity:.7;white-space:nowrap">{name}</th>'
        f'<td style="{CELL}">{text(value)}</td></tr>'
        for name, value in facts
        if value
    )
    # The two classes keep MathJax from reading the text between dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{type(obj).__name__}</b>'
        f'<table style="margin:4px 0;border-collapse:collapse">{rows}</table>{picture}</div>'
    )


def text(value: str) -> str:
    return escape(readable(value[:VALUE_LENGTH]) + "…" * (len(value) > VALUE_LENGTH))


def listing(items: list[str], most: int = LISTED) -> str:
    return " · ".join(items[:most] + ["…"] * (len(items) > most))


def table_facts(table: BigramModel) -> Facts:
    yield "bigrams", f"{table.total:,}"
    yield "distinct", f"{len(table):,}"
    yield "commonest", listing([f"{spelled(it)} {n:,}" for it, n in table.most_common(LISTED)])


def heat_map(table: BigramModel) -> str:
    [cells] = heat_maps([table], HEAT_MAP_SIZE)
    if not cells.characters:
        return ""
    heads = [f"<b>{escape(label)}</b>" for label in cells.labels]
    parts = ["<i></i>", *heads]
    for head, counts, shades in zip(heads, cells.counts, cells.shades, strict=True):
        parts.append(head)
        parts += [
            f'<i title="{count:,}" style="background:rgba(56,132,230,{shade:.2f})"></i>'
            if count
            else "<i></i>"
            for count, shade in zip(counts, shades, strict=True)
        ]
    return (
        '<div role="img" aria-label="Heat map: first character by row, second by column" '
        'style="display:inline-grid;gap:1px;font:11px/18px monospace;text-align:center;'
        f'grid-template-columns:repeat({len(heads) + 1},minmax(18px,auto))">{"".join(parts)}</div>'
    )


def guess_facts(guess: Guess) -> Facts:
    yield "verdict", guess.verdict
    sides = ((1, guess.logprob1, guess.unseen1), (2, guess.logprob2, guess.unseen2))
    for side, logprob, unseen in sides:
        favouring = [it for it, _, weight in guess.weights if (weight > 0) == (side == 1)]
        yield f"log probability in LANGUAGE{side}", f"{logprob:,.3f}".replace("inf", "∞")
        yield f"favouring LANGUAGE{side}", listing([spelled(bigram) for bigram in favouring])
        yield f"unseen in LANGUAGE{side}", listing([spelled(bigram) for bigram, _ in unseen])


def model_facts(model: WordModel) -> Facts:
    yield "order", str(model.order)
    yield "smoothing", model.smoothing
    yield "tokenizer", model.tokenizer
    if model.smoothing != "arpa":
        yield "trained on", f"{model.tokens:,} tokens in {model.sentences:,} sentences"
    for order, size in enumerate(model.sizes, 1):
        yield f"{order}-grams", f"{size:,}"
    yield "sentence starters", listing([it.word for it in model.predict(k=LISTED)])


def detector_facts(detector: Detector) -> Facts:
    yield "languages", f"{len(detector.languages):,}"
    yield "codes", listing(detector.languages, LISTED_LANGUAGES)
    yield "least confidence", f"{detector.min_confidence:g}"


def prediction_facts(prediction: Prediction) -> Facts:
    score = prediction.score
    yield "word", prediction.word
    yield ("count", f"{score:,}") if isinstance(score, int) else ("probability", f"{score:.4g}")
    yield "order", str(prediction.order)


def evaluation_facts(evaluation: Evaluation) -> Facts:
    yield "top-1", f"{evaluation.top1:.2%}"
    yield "top-3", f"{evaluation.top3:.2%}"
    yield "keystrokes saved", f"{evaluation.keystrokes_saved:.2%}"
    yield "unknown", f"{evaluation.unknown:.2%}"
    yield "words", f"{evaluation.words:,}"


def measurement_facts(measurement: Measurement) -> Facts:
    yield "perplexity", f"{measurement.perplexity:,.2f}"
    yield "perplexity of known words", f"{measurement.perplexity_known:,.2f}"
    yield "log10 probability", f"{measurement.score:,.2f}"
    yield "tokens", f"{measurement.tokens:,}"
    yield "unknown", f"{measurement.unknown:,}"
