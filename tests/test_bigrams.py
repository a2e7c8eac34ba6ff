"""Bigram tables and guesses, against the reference and against known values."""

import math
import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ngramfast as nf

from .reference import bigrams as reference
from .strategies import grain, grains, joined, texts

SMOOTHINGS = ["mle", "add-one", "good-turing"]
smoothings = st.sampled_from(SMOOTHINGS)
files = texts.filter(lambda text: reference.tidy(text) and not text.startswith("\ufeff"))
# So few letters give many true ties, and few probabilities of zero.
tiny_files = joined(st.sampled_from("ab "), 9).filter(reference.tidy)


def counts(table):
    return dict(table.most_common())


def test_the_example_of_the_specification():
    table = nf.BigramModel.from_text("there is the dog")
    assert [table.count(bigram) for bigram in ("th", " d", " t", "zz")] == [2, 1, 2, 0]
    assert table.total == 16
    assert table.logprob("the") == pytest.approx(math.log(2 / 4))
    assert table.logprob("toe") == -math.inf
    assert table.unseen("toe toe") == ["to", "oe"]


def test_a_lone_surrogate_is_one_replacement_character():
    assert nf.BigramModel.from_text("a\ud83db") == nf.BigramModel.from_text("a\ufffdb")


@given(texts)
def test_counts_of_a_string(text):
    table = nf.BigramModel.from_text(text)
    assert counts(table) == reference.count(text)
    assert table.total == reference.count(text).total()


@given(files, grains)
def test_counts_of_a_file(write, text, size):
    with grain(size):
        table = nf.BigramModel.from_file(write("text", text))
    assert counts(table) == reference.count(reference.tidy(text))


@pytest.mark.parametrize(
    "letters",
    [
        "abc \0",
        "abcdefghi  é’😀",
        "абв ",
        "".join(map(chr, range(0x4E00, 0x5000))),
        "😀😁a",
        "яя",
        "e\u0301 ",
    ],
    ids=range(7),
)
def test_counts_of_long_texts_on_each_fast_path(write, letters):
    text = "".join(random.Random(0).choices(letters + "\n", k=400_000))
    assert counts(nf.BigramModel.from_text(text)) == reference.count(text)
    table = nf.BigramModel.from_file(write("text", text))
    assert counts(table) == reference.count(reference.tidy(text))


@given(st.one_of(st.tuples(files, files, files), st.tuples(*[tiny_files] * 3)), smoothings, grains)
def test_guess(write, contents, smoothing, size):
    paths = [write(str(index), text) for index, text in enumerate(contents)]
    with grain(size):
        result = nf.guess(*paths, smoothing, max_unseen=None)
    verdict, logprob1, logprob2 = reference.guess(*contents, smoothing)
    assert (result.logprob1, result.logprob2) == pytest.approx((logprob1, logprob2))
    for text, unseen in zip(contents, (result.unseen1, result.unseen2), strict=False):
        assert unseen == reference.unseen(reference.count(reference.tidy(text)), contents[2])
    # Good-Turing's estimates are not fractions, so only the others have exact ties.
    if smoothing != "good-turing" or logprob1 != pytest.approx(logprob2):
        assert result.verdict == verdict


def test_rounding_does_not_break_a_tie(write):
    def table(name, after_space, after_a):
        rows = {'" a"': 1, '" z"': after_space - 1, '"a\\n"': 1, '"az"': after_a - 1}
        lines = [f"{bigram}\t{count}\n" for bigram, count in rows.items()]
        return write(
            name, f"ngramfast bigram table 1\ntotal\t{after_space + after_a}\n{''.join(lines)}"
        )

    test = write("test", "a")
    ties = [nf.guess(table("1", 2, 3 * n), table("2", 6, n), test) for n in range(2, 30)]
    assert any(tie.logprob1 != tie.logprob2 for tie in ties)
    assert {tie.verdict for tie in ties} == {"UNDECIDED"}
    close = nf.guess(table("1", 2, 2**34), table("2", 2, 2**34 + 1), test)
    assert close.verdict == "Guess LANGUAGE1"


@given(texts, st.sampled_from(SMOOTHINGS[1:]))
def test_smoothed_distributions_sum_to_one(text, smoothing):
    table = nf.BigramModel.from_text(text)
    alphabet = "".join({*table.alphabet, *"xyz"})
    for first in (" ", "z", table.alphabet[-1]):
        row = [table.prob(first + second, smoothing, alphabet=alphabet) for second in alphabet]
        assert min(row) > 0
        assert sum(row) == pytest.approx(1)


@given(texts, texts, smoothings)
def test_logprob(text, test, smoothing):
    assume(text)
    table, test_table = reference.count(text), reference.count(test)
    expected = reference.probability(
        table, test_table, smoothing, reference.alphabet(table, test_table)
    )
    actual = nf.BigramModel.from_text(text).logprob(test, smoothing)
    assert actual == pytest.approx(reference.log(expected))


@given(texts)
def test_a_saved_table_loads_unchanged(tmp_path, text):
    table, path = nf.BigramModel.from_text(text), tmp_path / "table"
    path.unlink(missing_ok=True)
    table.save(path)
    assert nf.BigramModel.load(path) == table
    assert nf.BigramModel.from_file(path, encoding="latin-1") == table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("table 1", "table 2", "format 2.*upgrade"),
        ('"ba"\t1\n', "", ":2: .*a total of 3"),
        ('"ba"', '"ab"', ":6: .*each bigram once"),
        ('"ba"', '"b"', ":6: .*quoted bigram"),
        ('"ba"', '"bc"', ":3: .*match the checksum"),
        ("total", "sum", ":2: .*the total"),
    ],
)
def test_a_damaged_table_is_refused(tmp_path, old, new, message):
    path = tmp_path / "table"
    nf.BigramModel.from_text("abab").save(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        nf.BigramModel.load(path)
