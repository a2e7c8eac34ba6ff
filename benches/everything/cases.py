"""The rows of the table. `languages` and `words` say what each times, and how it is checked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benches.everything import languages, words
from benches.everything.calls import Calls
from benches.everything.inputs import Text

SCRIPTS = ["English", "Russian", "Chinese", "Arabic", "Hindi"]
# The peers that are timed as whole processes beside a call of ours.
PROGRAMS = {"lmplz", "build_binary"}


@dataclass
class Case:
    feature: str
    peer: str
    prepare: Callable[[Text], Calls]
    language: str = "English"
    form: str = "plain"


CASES = [
    *(Case("Detect each line", "eldc", languages.detect_lines, language) for language in SCRIPTS),
    *(
        Case("Detect each line", "eldc", languages.detect_lines, form=it)
        for it in ("gzip", "single words")
    ),
    *(
        Case("Detect files", "eldc", languages.detect_files, form=it)
        for it in ("one line", "many files")
    ),
    Case("Rank each line", "fastText", languages.rank, "all languages"),
    Case("Spans", "pycld2", languages.spans, "Russian"),
    Case("Train a detector", "Counter", languages.train_detector, "Russian"),
    Case("Filter escaped JSON", "orjson, eldc", languages.filter_records, "Russian"),
    *(Case("Guess", "NumPy", languages.guess, language) for language in ("Arabic", "Hindi")),
    Case("List bigrams", "Counter", languages.bigrams, "Chinese"),
    *(Case("Tokenize", "re", words.tokenize, language) for language in ("English", "Russian")),
    *(Case("Train", "Counter", words.train, language) for language in [*SCRIPTS, "all languages"]),
    *(Case("Train", "Counter", words.train, form=it) for it in ("gzip", "one line", "many files")),
    Case("Train on characters", "Counter", partial(words.train, tokenizer="chars"), "Russian"),
    *(Case(f"Order {n} to ARPA", "lmplz", partial(words.estimate, order=n)) for n in (2, 8)),
    Case("Merge", "Counter", words.merge),
    Case("Convert ARPA", "build_binary", words.convert, "Russian"),
    *(Case("Score", "kenlm", words.score, language) for language in ("Hindi", "all languages")),
    Case("Predict", "dict", words.predict, "Russian"),
    Case("Complete a prefix", "bisect", words.complete, "Arabic"),
    *(
        Case(f"Generate, {it}", "Markov chain", partial(words.generate, smoothing=it))
        for it in ("backoff", "kneser-ney")
    ),
    Case("Evaluate", "dict", words.evaluate),
    Case("List 3-grams", "Counter", words.ngrams),
]
