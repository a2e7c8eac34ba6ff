"""Texts and settings for Hypothesis."""

import contextlib
import random

from hypothesis import strategies as st

from ngramfast import _core

# Python and the core may know different versions of Unicode. Those differ on unassigned
# characters, and on two whose category has changed.
characters = st.characters(exclude_categories=["Cn", "Cs"], exclude_characters="\u0295\U0001171e")

SPACES = [" ", " ", " ", " ", "\n", "\n", "\r\n", "\r", "\t", "\v", "\f", " \n", "\n\n", "\xa0"]
FRAGMENTS = [
    *"abAI.!?,'’-/:<\")1\0\x1aé\u0301\u0323Σİя日の。\u200c\xad\u3000😀",
    *[
        "tea",
        "日本語",
        "Mr",
        "12",
        "2015",
        "1/1/",
        "3.14",
        "www.",
        "http://",
        "x" * 23,
        "e\u0301",
        "\u1100\u1161",
    ],
    *["<s>", "</s>", "<unk>", "<num>"],
]


def joined(parts, size):
    return st.lists(parts, max_size=size).map("".join)


texts = st.one_of(
    joined(st.sampled_from(SPACES + FRAGMENTS), 80),
    joined(st.one_of(st.sampled_from(SPACES + FRAGMENTS), characters), 40),
    joined(st.sampled_from(["a ", "b ", "ab ", "c ", "\n"]), 120),
)
strings = st.one_of(texts, st.tuples(texts, st.sampled_from("\ud83d\udce9"), texts).map("".join))
tokenizers = st.sampled_from(["words", "whitespace", "chars"])
grains = st.sampled_from([0, 1, 2, 3, 7, 64])
threads = st.integers(1, 4)

corpora = st.lists(texts, min_size=1, max_size=4)
options = st.fixed_dictionaries(
    {"tokenizer": tokenizers},
    optional={
        "order": st.sampled_from([1, 2, 3, 5, 10, 32]),
        "prune": st.lists(st.integers(0, 2), min_size=1, max_size=4).map(sorted),
        "paragraphs": st.booleans(),
        "min_count": st.integers(1, 3),
        "vocab_size": st.integers(1, 6),
    },
)
model_options = st.builds(
    lambda options, smoothing: {**options, "smoothing": smoothing},
    options,
    st.sampled_from(["backoff", "kneser-ney"]),
)


def zipf_lines(words, lines, seed=0):
    rng, weights = random.Random(seed), [1 / rank for rank in range(1, words + 1)]
    stream = iter(rng.choices([f"w{n}" for n in range(words)], weights, k=20 * lines))
    return [" ".join(next(stream) for _ in range(rng.randint(1, 20))) for _ in range(lines)]


@contextlib.contextmanager
def grain(size):
    """Make every chunk and batch this small, so that short inputs cross their boundaries."""
    _core.set_grain(size)
    try:
        yield
    finally:
        _core.set_grain(0)
