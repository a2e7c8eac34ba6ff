"""Merging counts gives the file that training on all the text would."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf

from .conftest import file_of
from .strategies import corpora, grain, grains, model_options, threads

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(corpora, model_options, grains, threads, st.data())
def test_merging_equals_training(corpus, settings, size, cores, data):
    corpus = [f"{text} a" for text in corpus]
    expected = file_of(nf.WordModel.train_texts(corpus, **settings))
    reading = {name: settings.pop(name) for name in ("tokenizer", "paragraphs") if name in settings}
    order = min(32, settings.setdefault("order", 4) + data.draw(st.sampled_from([0, 0, 2])))
    smoothings = st.sampled_from(["backoff", "kneser-ney"])
    parts = [
        nf.WordModel.train_texts([text], order, 0, data.draw(smoothings), **reading)
        for text in corpus
    ]
    with grain(size):
        merged = nf.WordModel.merge(parts, **settings, threads=cores, memory="1G")
    assert file_of(merged) == expected


def test_new_text_is_added_to_a_model(cli, write, tmp_path):
    texts = [write("old.txt", "the tea cools\n" * 300), write("new.txt", "the cup spills\n")]
    for text in texts:
        cli("train", text, "--prune", "0", "-o", text.stem)
    for name, options in (("sum", ["--prune", "0"]), ("sum.arpa", ["--smoothing", "kneser-ney"])):
        cli("merge", "old", "new", "-o", name, *options)
        cli("train", *texts, "-o", f"whole-{name}", *options)
        assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()


@pytest.mark.parametrize("smoothing", ["backoff", "kneser-ney"])
def test_counts_past_32_bits(smoothing):
    model = nf.WordModel.train_texts(["the tea cools", "the tea"], prune=0)
    for _ in range(11):
        model = nf.WordModel.merge([model] * 8, prune=0, smoothing=smoothing)
    assert [model.count(it) for it in ("tea", "the tea", "<s> the tea cools")] == [
        2**34,
        2**34,
        2**33,
    ]
    assert model.predict("the")[0].word == "tea"


def test_counts_past_64_bits_are_refused():
    model = nf.WordModel.train_texts(["tea"], prune=0)
    for _ in range(20):
        model = nf.WordModel.merge([model] * 8, prune=0)
    with pytest.raises(ValueError, match="add up to more than 2\\^63"):
        nf.WordModel.merge([model] * 8, prune=0)


@pytest.mark.parametrize(
    ("settings", "name", "reason"),
    [
        ({"prune": (0, 1)}, "b", "b: this model is pruned, so some counts are lost; train it"),
        ({"min_count": 2}, "b", "b: this model's rare words are pruned"),
        ({"order": 3}, "b", "b: this has order 3, but a has order 4"),
        ({"tokenizer": "chars"}, "b", "has tokenizer chars, but a has tokenizer words"),
        ({"paragraphs": True}, "b", "has tokenizer words with --paragraphs, but"),
        ({"smoothing": "kneser-ney"}, "b.arpa", "b.arpa: a model from an ARPA file has no counts"),
    ],
)
def test_unfit_inputs_are_refused(refusal, tmp_path, settings, name, reason):
    nf.WordModel.train_texts(["tea"], prune=0).save(tmp_path / "a")
    nf.WordModel.train_texts(["tea"], **{"prune": 0, **settings}).save(tmp_path / name)
    assert reason in refusal("merge", "a", name, "-o", "sum")
    assert not (tmp_path / "sum").exists()


def test_other_mistakes(refusal, tmp_path):
    nf.WordModel.train_texts(["tea"], prune=0).save(tmp_path / "a")
    assert "also an input" in refusal("merge", "a", "a", "-o", "a")
    assert "cannot give 5" in refusal("merge", "a", "--order", "5", "-o", "sum")
    with pytest.raises(ValueError, match="at least one model"):
        nf.WordModel.merge([])
