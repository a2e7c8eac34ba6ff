"""Files in each stored format still open and answer the same, and damaged ones are refused."""

import gzip
import random

import pytest

import ngramfast as nf

from .conftest import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def fixture(name):
    content = (FIXTURES / name).read_bytes()
    return gzip.decompress(content) if name.endswith(".gz") else content


def test_a_kneser_ney_model_of_version_1():
    model = nf.WordModel.load(FIXTURES / "words-1.ngf")
    assert (model.sizes, model.count("thanks for the")) == ([28, 46, 16, 8], 6)
    assert model.predict("see you at the", k=1)[0].word == "station"
    assert model.score("Thanks for the tea.") == pytest.approx(-2.3452775, abs=1e-5)


def test_one_with_large_counts_and_spellings():
    model = nf.WordModel.load(FIXTURES / "large-counts-1.ngf")
    assert [model.count(it) for it in ("<s> the", "the tea </s>", "the cup")] == [301, 300, 1]
    assert model.predict("the", 1) == [("Tea", pytest.approx(0.9937477), 3)]


def test_a_count_model_of_version_1_answers_and_merges():
    model = nf.WordModel.load(FIXTURES / "counts-1.ngf")
    assert model.predict("the", 2) == [("tea", 300, 2), ("cup", 1, 2)]
    assert nf.WordModel.merge([model, model]).count("the cup spills") == 2


def test_an_arpa_file():
    model = nf.WordModel.load(FIXTURES / "words.arpa")
    assert model.score("the cup") == pytest.approx(-3.6752795)


def test_a_detector_of_version_1(write):
    """Its alphabet is cleared beyond U+00FF, to keep the file small."""
    detector = nf.Detector.load(write("detector", fixture("detector-1.ngf.gz")))
    assert detector.detect_many(["La tasse est chaude", "The hot cup", "42"]) == ["fr", "en", "und"]


def test_a_bigram_table_of_version_1():
    table = nf.BigramModel.load(FIXTURES / "table-1.bigrams")
    assert table == nf.BigramModel.from_text('the "tea"\né\u0301')


def damaged(whole):
    """Every truncation, and a sample of single flipped bits. A large file is cut less finely."""
    rng = random.Random(0)
    sizes = range(len(whole))
    yield from (
        whole[:size]
        for size in (sizes if len(whole) < 10_000 else [*sizes[:999], *sizes[::4999], sizes[-1]])
    )
    for bit in [*range(8 * 64), *rng.sample(range(8 * len(whole)), 300)]:
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        yield bytes(flipped)


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("counts-1.ngf", nf.WordModel.load),
        ("large-counts-1.ngf", nf.WordModel.load),
        ("detector-1.ngf.gz", nf.Detector.load),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, name, load):
    for content in [*damaged(fixture(name)), fixture(name) + b"\0"]:
        (tmp_path / "model").unlink(missing_ok=True)
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(ValueError, match=r"damaged|empty"):
            load(tmp_path / "model")


@pytest.mark.parametrize(
    ("content", "name", "answers"),
    [
        (fixture("table-1.bigrams"), "table", lambda path: nf.BigramModel.load(path).most_common()),
        (None, "m.arpa.gz", lambda path: nf.WordModel.load(path).predict("the", 9)),
        (None, "m.arpa.zst", lambda path: nf.WordModel.load(path).predict("the", 9)),
    ],
    ids=["table", "gzip", "zstd"],
)
def test_a_damaged_text_format_is_refused_or_answers_the_same(tmp_path, content, name, answers):
    path = tmp_path / name
    if content is None:
        nf.WordModel.load(FIXTURES / "words.arpa").save(path)
    else:
        path.write_bytes(content)
    expected = answers(path)
    for content in damaged(path.read_bytes()):
        path.unlink()
        path.write_bytes(content)
        try:
            found = answers(path)
        except ValueError:
            continue
        assert found == expected


def test_a_cut_arpa_file_is_refused(write):
    whole = fixture("words.arpa")
    for size in range(len(whole) - 1):
        with pytest.raises(ValueError, match=f"{size}.arpa"):
            nf.WordModel.load(write(f"{size}.arpa", whole[:size]))
