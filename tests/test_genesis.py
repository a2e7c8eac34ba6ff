"""The guesser on the books of Genesis."""

import math

import pytest

import ngramfast as nf

from .conftest import ROOT


@pytest.fixture
def genesis(shared):
    return shared / "data" / "genesis"


def guess(genesis, test, smoothing="mle"):
    return nf.guess(genesis / "GEN.EN", genesis / "GEN.FR", genesis / test, smoothing)


def test_short_texts(genesis):
    assert guess(genesis, "test.1").verdict == "Guess LANGUAGE1"
    assert guess(genesis, "test.1").logprob1 == pytest.approx(-106.5, abs=0.05)
    assert guess(genesis, "test.2").verdict == "Guess LANGUAGE2"


@pytest.mark.parametrize("language", [1, 2])
def test_long_texts_need_smoothing(genesis, language):
    result = guess(genesis, f"21999.{language}")
    assert (result.verdict, result.logprob1, result.logprob2) == ("UNDECIDED", -math.inf, -math.inf)
    for smoothing in ("add-one", "good-turing"):
        assert guess(genesis, f"21999.{language}", smoothing).verdict == f"Guess LANGUAGE{language}"


def test_latin_1_equals_utf_8(genesis):
    latin = nf.BigramModel.from_file(genesis / "GEN.FR.latin1", encoding="latin-1")
    assert latin == nf.BigramModel.from_file(genesis / "GEN.FR")


@pytest.mark.parametrize(("table", "book"), [("english", "GEN.EN"), ("french", "GEN.FR")])
def test_the_example_tables_are_those_of_genesis(genesis, table, book):
    saved = nf.BigramModel.load(ROOT / "examples" / f"{table}.bigrams")
    assert saved == nf.BigramModel.from_file(genesis / book)


@pytest.mark.filterwarnings("ignore:SimpleGoodTuring did not find")
@pytest.mark.parametrize("name", ["english.bigrams", "french.bigrams", "english.txt"])
def test_good_turing_equals_nltk(name):
    from nltk.probability import FreqDist, SimpleGoodTuringProbDist

    table = nf.BigramModel.from_file(ROOT / "examples" / name)
    alphabet = table.alphabet
    nltk = SimpleGoodTuringProbDist(FreqDist(dict(table.most_common())), bins=len(alphabet) ** 2)
    for first in alphabet:
        joint = [nltk.prob(first + second) for second in alphabet]
        ours = [table.prob(first + second, "good-turing") for second in alphabet]
        assert ours == pytest.approx([p / sum(joint) for p in joint], rel=1e-9)
