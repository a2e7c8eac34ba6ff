"""The labelled sets for language detection, each cut in two.

Settings are tuned on one half of every set, and figures are reported on the other.
"""

import gzip
import zlib
from functools import cache

import iso639

import ngramfast as nf
from benches.harness import DATA

DEV = DATA / "langid" / "dev"
LINGUA = ["lingua-sentences", "lingua-word-pairs", "lingua-single-words"]
FLORES = "flores-dev"

Rows = list[tuple[str, str]]


def read(name: str, *, tuning: bool = False) -> Rows:
    """The labels and texts of one half of a set."""
    with gzip.open(DEV / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="\n") as lines:
        fields = (line.rstrip("\n").split("\t") for line in lines)
        rows = [(label, text) for label, text, *_ in fields]
    return [row for row in rows if (zlib.crc32(row[1].encode()) & 2 == 0) == tuning]


def known(name: str, detector: nf.Detector, *, tuning: bool = False) -> Rows:
    """The same, with only the languages that `detector` has."""
    labels = {language(code).part3 for code in detector.languages}
    return [row for row in read(name, tuning=tuning) if row[0] in labels]


def common_languages() -> set[str]:
    """The 51 languages that all the main peers can name."""
    return set((DEV / "common-51.txt").read_text().split())


@cache
def language(code: str) -> iso639.Language:
    find = iso639.Language.from_part1 if len(code) == 2 else iso639.Language.from_part3
    return find(code)


def is_right(code: str, label: str, labels: set[str]) -> bool:
    """Whether an answer is right. A language that a set lacks counts as its macrolanguage."""
    answer = language(code)
    return label == str(answer.part3 if answer.part3 in labels else answer.macrolanguage)
