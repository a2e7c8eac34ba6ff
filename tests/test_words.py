"""Word models, against the reference and against known values."""

import pickle
import threading

import pytest
from hypothesis import assume, given, reject
from hypothesis import strategies as st

import ngramfast as nf

from .conftest import file_of
from .reference import tokens
from .reference import words as reference
from .strategies import corpora, grain, grains, options, strings, texts, threads, zipf_lines

pytestmark = pytest.mark.filterwarnings("ignore:dropped .* literal", "ignore:.* adds nothing")


def both(corpus, settings):
    expected = reference.WordModel(corpus, **settings)
    if not expected.counts:
        reject()
    return nf.WordModel.train_texts(corpus, **settings), expected


def assert_same_counts(model, expected):
    for order in range(1, model.order + 1):
        listed = [(" ".join(ngram), count) for ngram, count in expected.ngrams(order)]
        assert model.ngrams(order, top=None) == listed
        assert model.ngrams(order, top=17) == listed[:17]


@given(corpora, options, grains, threads)
def test_counts_and_files_whatever_the_chunks_and_threads(
    write, tmp_path, corpus, settings, size, cores
):
    model, expected = both(corpus, settings)
    assert_same_counts(model, expected)

    paths = [write(f"{index}.txt", "\ufeff" + text) for index, text in enumerate(corpus)]
    with grain(size):
        from_files = nf.WordModel.train(paths, **settings, threads=cores)
        from_texts = nf.WordModel.train_texts(iter(corpus), **settings, threads=cores)
    assert file_of(model) == file_of(from_files) == file_of(from_texts)
    from_texts.save(tmp_path / "model")
    assert_same_counts(nf.WordModel.load(tmp_path / "model"), expected)


@given(corpora, options, st.data())
def test_predictions(corpus, settings, data):
    model, expected = both(corpus, settings)
    words = [ngram[0] for ngram, _ in expected.ngrams(1)]
    text = data.draw(st.one_of(strings, st.integers(0, 60).map(lambda end: corpus[0][:end])))
    query = {
        "k": data.draw(st.sampled_from([None, 0, 1, 3, 20, 1000])),
        "prefix": data.draw(st.sampled_from(words))[: data.draw(st.integers(0, 2))],
        "exclude": data.draw(st.lists(st.sampled_from(words), max_size=2)),
        "special": data.draw(st.booleans()),
    }
    assert model.predict(text, **query) == expected.predict(text, **query)


@given(corpora, options, texts, grains)
def test_evaluation(corpus, settings, held_out, size):
    model, expected = both(corpus, settings)
    held_out = [held_out, corpus[0][:80]]
    assume(any(tokens.tokenize(text, *expected.tokenizer) for text in held_out))
    with grain(size):
        result = model.evaluate_texts(held_out)
    assert (result.top1, result.top3, result.keystrokes_saved) == expected.evaluate(held_out)


def test_large_fan_outs_use_their_side_tables_correctly():
    lines = zipf_lines(words=600, lines=1500)
    model, expected = both(lines, {"tokenizer": "whitespace", "order": 3, "prune": [0]})
    assert_same_counts(model, expected)
    assert all(model.count(" ".join(ngram)) == count for ngram, count in expected.counts.items())
    assert all(
        model.count(f"w0 w{n}") == expected.counts.get(("w0", f"w{n}"), 0) for n in range(300)
    )
    for text in ("", "w0", "w0 w0", "w1 w0", "w599 w2", "nothing"):
        for k, prefix in ((1, ""), (5, "w1"), (5, "w25"), (40, "w"), (400, ""), (3, "x")):
            assert model.predict(text, k, prefix) == expected.predict(text, k, prefix)


@pytest.mark.parametrize("order", [4, 7, 10, 14, 20, 32])
def test_every_key_width(order):
    lines = [" ".join(zipf_lines(words=9000, lines=400))] * 2
    assert_same_counts(*both(lines, {"tokenizer": "whitespace", "order": order}))


def test_the_widest_keys():
    words = list(map(hex, range(2**16)))
    repeated = " ".join(words[-32:])
    model = nf.WordModel.train_texts([" ".join(words), repeated], 32, 1, tokenizer="whitespace")
    assert model.ngrams(32, top=None) == [(repeated, 2), (" ".join([*words[-31:], "</s>"]), 2)]


def test_a_vocabulary_past_two_million_words():
    size = 2**21 + 10
    text = " ".join(map(hex, range(size))) + " 0x5 0x6 0x7 0x8"
    model = nf.WordModel.train_texts([text], tokenizer="whitespace")
    assert model.sizes == [size + 3, size + 2, 2, 1]
    assert model.predict("0x5 0x6 0x7", k=1) == [("0x8", 2, 4)]
    assert model.count(f"{hex(size - 2)} {hex(size - 1)}") == 1


def test_back_off_fills_the_list_from_shorter_contexts(tea_model):
    model = nf.WordModel.load(tea_model)
    assert model.predict("So THE tea", k=3) == [("cools", 2, 3), ("spills", 1, 2), ("tea", 3, 1)]
    assert model.predict("the tea", prefix="SP") == [("spills", 1, 2)]
    assert model.predict("the tea", k=1, exclude={"Cools"}) == [("spills", 1, 2)]
    assert (
        model.predict("It cools. ", k=2) == model.predict("", k=2) == [("the", 3, 2), ("a", 1, 2)]
    )
    assert model.predict("costs", k=1, special=True) == [("<num>", 1, 2)]
    assert [model.count(ngram) for ngram in ("<s> the", "the tea cools", "the tea spills")] == [
        3,
        2,
        0,
    ]


def test_fifty_starters_for_empty_input():
    model = nf.WordModel.train_texts([f"w{n} end" for n in range(80)], tokenizer="whitespace")
    assert [(p.score, p.order) for p in model.predict("")] == [(1, 2)] * 50
    assert len(model.predict("w1")) == 5


def test_rare_words_become_unk_and_so_do_unknown_ones():
    model = nf.WordModel.train_texts(["red tea", "green tea", "tea time"], min_count=2)
    assert (model.count("<unk>"), "red" in model, "Tea" in model) == (3, False, True)
    assert model.predict("purple") == [("tea", 2, 2)]


def test_coverage():
    model = nf.WordModel.train_texts(["a a a a a b b b c d"])
    assert model.coverage([0, 0.5, 0.51, 0.9, 1]) == [(0, 0), (0.5, 1), (0.51, 2), (0.9, 3), (1, 4)]
    assert (model.tokens, model.sentences) == (10, 1)
    assert model.ngrams(2, top=3, special=False) == [("a a", 4), ("b b", 2), ("a b", 1)]


def test_a_prediction_acts_as_a_named_tuple(tea_model):
    prediction = nf.WordModel.load(tea_model).predict("the")[0]
    word, score, order = prediction
    assert (word, score, order) == (prediction.word, prediction[1], prediction[-1]) == ("tea", 3, 2)
    assert pickle.loads(pickle.dumps(prediction)) in {("tea", 3, 2)}
    assert repr(prediction) == "Prediction(word='tea', score=3, order=2)"


def test_literal_markers_are_dropped_with_a_count():
    with pytest.warns(UserWarning, match="dropped 2 literal"):
        marked = nf.WordModel.train_texts(["<s> tea cools </s>"], tokenizer="whitespace")
    assert marked.ngrams(2) == nf.WordModel.train_texts(["tea cools"]).ngrams(2)


def test_texts_are_pulled_on_the_calling_thread_and_their_errors_pass_through():
    def lines():
        for _ in range(100_000):
            assert threading.current_thread() is threading.main_thread()
            yield "the tea cools in the cup"
        raise KeyError("from the iterator")

    with pytest.raises(KeyError, match="from the iterator"):
        nf.WordModel.train_texts(lines(), threads=3)


@pytest.mark.parametrize(
    ("corpus", "settings", "error", "message"),
    [
        ([], {}, ValueError, "corpus is empty"),
        (["", "?!"], {}, ValueError, "corpus is empty"),
        ("one text", {}, TypeError, "put that in a list"),
        (["tea", 1], {}, TypeError, "str"),
        (["tea"], {"order": 0}, ValueError, "from 1 to 32"),
        (["tea"], {"order": -1}, ValueError, "not -1"),
        (["tea"], {"prune": (0, 2, 1)}, ValueError, "must not fall"),
        (["tea"], {"tokenizer": "word"}, ValueError, "choose from words"),
        (["tea"], {"vocab_size": 0}, ValueError, "at least 1"),
        (["tea"], {"threads": 0}, ValueError, "threads must be"),
    ],
)
def test_bad_arguments(corpus, settings, error, message):
    with pytest.raises(error, match=message):
        nf.WordModel.train_texts(corpus, **settings)


def test_no_ngram_crosses_the_end_of_a_sentence():
    model = nf.WordModel.train_texts(["The cat. The dog", "cat the"])
    assert [model.count(it) for it in ("cat the", "cat. the", "cat. </s>", "cat.")] == [1, 0, 1, 2]
