"""The two-language guesser."""

import math
import re
import unicodedata
from collections import Counter
from fractions import Fraction
from itertools import pairwise


def numbered_lines(file_text):
    """The lines of a file that count, without their trailing spaces."""
    lines = (line.rstrip(" \t\v\f") for line in re.split(r"\r\n|\r|\n", file_text))
    return [(number, line + "\n") for number, line in enumerate(lines, 1) if line]


def tidy(file_text):
    return "".join(line for _, line in numbered_lines(file_text))


def bigrams(text, before=" "):
    return [a + b for a, b in pairwise(before + unicodedata.normalize("NFC", text))]


def count(text):
    return Counter(bigrams(text))


def alphabet(*tables):
    return {" "} | {c for table in tables for bigram in table for c in bigram}


def good_turing(table, events):
    """The probability of one event, by its count (Gale and Sampson, 1995)."""
    n = Counter(table.values())
    rs, total = sorted(n), table.total()
    above = [*rs[1:], 2 * rs[-1] - ([0, *rs][-2])]
    xs = [math.log(r) for r in rs]
    ys = [math.log(2 * n[r] / (t - q)) for q, r, t in zip([0, *rs], rs, above, strict=False)]
    xs = [x - sum(xs) / len(xs) for x in xs]
    slope = sum(x * y for x, y in zip(xs, ys, strict=True)) / (sum(x * x for x in xs) or 1)

    adjusted, fitting = {}, False
    for r in rs:
        fitted = (r + 1) * ((r + 1) / r) ** slope
        turing = (r + 1) * n[r + 1] / n[r]
        deviation = (r + 1) / n[r] * math.sqrt(n[r + 1] * (1 + n[r + 1] / n[r]))
        fitting = fitting or not n[r + 1] or abs(turing - fitted) <= 1.96 * deviation
        adjusted[r] = fitted if fitting else turing

    unseen = n[1] / total if 0 < n[1] < total else max(n[1], 1) / (total + 1)
    seen = sum(n[r] * adjusted[r] for r in rs)
    estimates = {r: (1 - unseen) * adjusted[r] / seen for r in rs}
    return estimates | {0: unseen / max(events - len(table), 1)}


def probability(table, test, smoothing, characters):
    """The probability of the text whose bigram counts are `test`, as a fraction."""
    estimates = good_turing(table, len(characters) ** 2) if smoothing == "good-turing" else {}

    def weight(bigram):
        if smoothing == "good-turing":
            return Fraction(estimates[table[bigram]])
        return Fraction(table[bigram] + (smoothing == "add-one"))

    def conditional(bigram):
        row = sum(weight(bigram[0] + c) for c in characters)
        return weight(bigram) / row if row else Fraction(0)

    return math.prod((conditional(bigram) ** n for bigram, n in test.items()), start=Fraction(1))


def log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator) if fraction else -math.inf


def guess(file1, file2, test_file, smoothing):
    """The verdict and both log probabilities, from the contents of the three files."""
    table1, table2, test = (count(tidy(text)) for text in (file1, file2, test_file))
    characters = alphabet(table1, table2, test)
    p1, p2 = (probability(table, test, smoothing, characters) for table in (table1, table2))
    verdict = "Guess LANGUAGE1" if p1 > p2 else "Guess LANGUAGE2" if p2 > p1 else "UNDECIDED"
    return verdict, log(p1), log(p2)


def unseen(table, test_file):
    """The bigrams of a file that `table` lacks, each with the line on which it first ends."""
    found, before = {}, " "
    for number, line in numbered_lines(test_file):
        for bigram in bigrams(line, before):
            if bigram not in table:
                found.setdefault(bigram, number)
        before = "\n"
    return list(found.items())
