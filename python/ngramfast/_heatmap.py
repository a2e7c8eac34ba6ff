"""Which part of a bigram table a heat map shows, and how characters are labelled.

The app, the plots and the notebook display all draw what this module chooses.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ngramfast._core import BigramModel

# Characters are ranked within a table's commonest bigrams, so that a huge table costs no more.
RANKED_BIGRAMS = 4096
SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}
# Letters, marks and signs that draw nothing: joiners, fillers and variation selectors.
BLANK = re.compile("[\u034f\u115f\u1160\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")


class HeatMap(NamedTuple):
    """A square of a table. A bigram's first character is its row, and the second its column."""

    characters: str
    labels: list[str]
    counts: list[list[int]]
    # 0 for an unseen bigram; then up to 1 for the commonest, by the log of the count.
    shades: list[list[float]]


def heat_maps(tables: Sequence[BigramModel], size: int) -> list[HeatMap]:
    """A map of each table, over the `size` characters that they use most, in code point order."""
    shares: Counter[str] = Counter()
    # Whole numbers keep ties exact, and this scale gives every table the same say.
    scale = math.prod(table.total or 1 for table in tables)
    for table in tables:
        for bigram, count in table.most_common(RANKED_BIGRAMS):
            for character in bigram:
                shares[character] += count * scale // table.total
    ranked = sorted(shares, key=lambda character: (-shares[character], character))
    return [square(table, "".join(sorted(ranked[:size]))) for table in tables]


def square(table: BigramModel, characters: str) -> HeatMap:
    def count_of(bigram: str) -> int:
        # No text has two marks in the wrong order, but `count` would put them right and find them.
        return table.count(bigram) if unicodedata.is_normalized("NFC", bigram) else 0

    counts = [[count_of(first + second) for second in characters] for first in characters]
    most = math.log1p(max(map(max, counts), default=0)) or 1
    shades = [[round(math.log1p(count) / most, 3) for count in row] for row in counts]
    return HeatMap(characters, [label(character) for character in characters], counts, shades)


def code_point(character: str) -> str:
    """A character's number, as Unicode writes it."""
    return f"U+{ord(character):04X}"


def is_invisible(character: str) -> bool:
    return unicodedata.category(character)[0] in "CZ" or BLANK.match(character) is not None


def label(character: str) -> str:
    """One character, in a form that can be seen by itself."""
    if is_invisible(character):
        return SIGNS.get(character) or code_point(character)
    return f"◌{character}" if unicodedata.category(character)[0] == "M" else character


def spelled(bigram: str) -> str:
    """Each character of a bigram by its label."""
    labels = [label(character) for character in bigram]
    return (" " if any(it.startswith("U+") for it in labels) else "").join(labels)


def readable(words: str) -> str:
    """Words with their invisible characters, other than the spaces between them, written out."""
    return "".join(f"[{label(it)}]" if it != " " and is_invisible(it) else it for it in words)
