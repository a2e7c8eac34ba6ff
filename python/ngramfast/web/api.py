"""The answers of the JSON API, apart from HTTP.

A method's parameters are the fields of its request, and their annotations are checked before it is
called. It refuses anything else with a `ValueError`.
"""

from typing import Any

from ngramfast import Detector, WordModel, __version__
from ngramfast._core import guess_texts
from ngramfast._heatmap import heat_maps, spelled
from ngramfast.web.completion import Caret

Answer = dict[str, Any]

MAX_BODY_BYTES = 16 << 20
MAX_K = 1000
MAX_SPANS = 1000
# How much of the test text is sent back to be marked, and so the most unseen bigrams listed.
SHOWN_CHARACTERS = 10_000
HEAT_MAP_SIZE = 24


class Api:
    """One word model and one detector, which any number of threads may ask."""

    def __init__(self, model: WordModel, detector: Detector) -> None:
        self.model = model
        self.detector = detector

    def info(self) -> Answer:
        model = self.model
        return {
            "version": __version__,
            "model": {
                "order": model.order,
                "smoothing": model.smoothing,
                "tokenizer": model.tokenizer,
                "scores": "counts" if model.smoothing == "backoff" else "probabilities",
                "sizes": model.sizes,
            },
            "languages": self.detector.languages,
            "limits": {"body_bytes": MAX_BODY_BYTES, "k": MAX_K},
        }

    def predict(self, text: str = "", k: int | None = None, prefix: str = "") -> Answer:
        return {"predictions": [p._asdict() for p in self.model.predict(text, k, prefix)]}

    def suggest(self, text: str = "", k: int | None = None) -> Answer:
        caret = Caret(self.model, text)
        answer = self.predict(caret.before, k, caret.prefix)
        for prediction in answer["predictions"]:
            prediction["insert"] = caret.insertion(prediction["word"])
        return {"context": caret.context, "prefix": caret.prefix, **answer}

    def detect(self, text: str, k: int | None = None) -> Answer:
        ranking = [
            {"language": language, "confidence": confidence}
            for language, confidence in self.detector.rank(text, k or 3)
        ]
        spans = self.detector.spans(text)
        return {
            **ranking[0],
            "ranking": ranking,
            "spans": [
                {"start": start, "end": end, "language": language}
                for start, end, language in spans[:MAX_SPANS]
            ],
        }

    def guess(self, text1: str, text2: str, test: str, smoothing: str = "mle") -> Answer:
        for name, text in (("text1", text1), ("text2", text2), ("test", test)):
            if not text.strip(" \t\n\v\f\r"):
                raise ValueError(f'"{name}" is empty; give it some text')
        any_name: Any = smoothing  # The core refuses an unknown one, and lists the choices.
        result, tables, counted = guess_texts(text1, text2, test, any_name, shown=SHOWN_CHARACTERS)
        answer: Answer = {"verdict": result.verdict}
        sides = zip(
            (result.logprob1, result.logprob2),
            (result.unseen1, result.unseen2),
            tables,
            heat_maps(tables, HEAT_MAP_SIZE),
            strict=True,
        )
        for side, (logprob, unseen, table, heat_map) in enumerate(sides, 1):
            answer[f"logprob{side}"] = None if logprob == float("-inf") else logprob
            answer[f"unseen{side}"] = [evidence(bigram, line=line) for bigram, line in unseen]
            answer[f"table{side}"] = {
                "total": table.total,
                "distinct": len(table),
                **heat_map._asdict(),
            }
        answer["weights"] = [
            evidence(bigram, count=count, weight=weight) for bigram, count, weight in result.weights
        ]
        return {**answer, "counted": counted, "truncated": len(counted) == SHOWN_CHARACTERS}


def evidence(bigram: str, **facts: float) -> Answer:
    return {"bigram": bigram, "label": spelled(bigram), **facts}
