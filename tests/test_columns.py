"""The batch calls take lists, iterators, arrays, series and Arrow data, with missing values."""

import gc
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf

from .conftest import module
from .strategies import texts, threads

TEXTS = [
    "Où est la gare ?",
    None,
    "",
    "Thanks for the tea, my dear friend.",
    "Привет",
    None,
    "東京へ",
]

COLUMNS = {
    "tuple": tuple,
    "iterator": iter,
    "numpy objects": lambda values: module("numpy").array(values, dtype=object),
    "numpy masked": lambda values: module("numpy").ma.array(
        [value or "" for value in values], mask=[value is None for value in values]
    ),
    "pandas": lambda values: module("pandas").Series(values),
    "pandas objects": lambda values: module("pandas").Series(values, dtype=object),
    "pandas NaN": lambda values: module("pandas").Series(values, dtype=object).fillna(float("nan")),
    "pandas NA": lambda values: list(module("pandas").Series(values, dtype="string")),
    "pandas categories": lambda values: module("pandas").Series(values, dtype="category"),
    "polars": lambda values: module("polars").Series(values, dtype=str),
    "polars categories": lambda values: (
        module("polars").Series(values, dtype=str).cast(module("polars").Categorical)
    ),
    "arrow": lambda values: module("pyarrow").array(values, "string"),
    "arrow large": lambda values: module("pyarrow").array(values, "large_string"),
    "arrow views": lambda values: module("pyarrow").array(values, module("pyarrow").string_view()),
    "arrow slice": lambda values: module("pyarrow").array([None, "x", None, *values], "string")[3:],
    "arrow chunks": lambda values: module("pyarrow").chunked_array(
        [values[:2], [], values[2:]], "string"
    ),
    "arrow dictionary": lambda values: (
        module("pyarrow").array(["x", *values], "string").dictionary_encode()[1:]
    ),
}


def each(call, values):
    return [None if value is None else call(value) for value in values]


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("values", [TEXTS, TEXTS * 300, [None, None], []], ids=len)
def test_every_kind_of_column(kind, values):
    detector, model, column = nf.Detector(), nf.WordModel.english(), COLUMNS[kind]
    assert detector.detect_many(column(values)) == each(detector.detect, values)
    assert detector.rank_many(column(values), k=3) == each(detector.rank, values)
    assert model.score_many(column(values)) == each(model.score, values)


@given(
    st.lists(st.none() | texts, max_size=20), st.sampled_from(["polars", "arrow slice"]), threads
)
def test_arrow_data_is_read_as_its_strings_are(values, kind, cores):
    detector, model, column = nf.Detector(), nf.WordModel.english(), COLUMNS[kind](values)
    assert detector.rank_many(column, threads=cores) == detector.rank_many(values)
    assert model.score_many(column, cores) == model.score_many(values)


def test_numpy_strings_and_pandas_surrogates():
    present = [text for text in TEXTS if text is not None]
    assert nf.Detector().detect_many(module("numpy").array(present)) == each(nf.detect, present)
    broken = module("pandas").Series(["Où est la gare \ud800?", None], dtype=object)
    assert nf.Detector().detect_many(broken) == ["fr", None]


def test_missing_values_add_nothing_to_a_model_or_a_perplexity():
    column, model = COLUMNS["polars"](TEXTS), nf.WordModel.english()
    assert nf.WordModel.train_texts(column).sentences == 4
    assert model.perplexity(column) == model.perplexity(filter(None, TEXTS))
    assert model.perplexity_many(column) == each(model.perplexity, [it or None for it in TEXTS])


def test_arrow_data_is_not_copied_iterated_or_leaked():
    pyarrow = module("pyarrow")

    class Offer:
        def __init__(self, column):
            self.__arrow_c_stream__ = column.__arrow_c_stream__

    gc.collect()
    before = pyarrow.total_allocated_bytes()
    assert nf.Detector().detect_many(Offer(COLUMNS["arrow chunks"](TEXTS * 300)))[0] == "fr"
    gc.collect()
    assert pyarrow.total_allocated_bytes() == before


def test_other_data_is_refused():
    detector, pyarrow = nf.Detector(), module("pyarrow")
    for column in (pyarrow.array([1, None]), pyarrow.array([b"x"]), ["tea", 1], [b"tea"], [1.5]):
        with pytest.raises(TypeError, match="str"):
            detector.detect_many(column)
    for library in (pyarrow.table, module("pandas").DataFrame, module("polars").DataFrame):
        with pytest.raises(TypeError, match="pass one of its columns"):
            detector.detect_many(library({"text": ["tea"]}))


def test_an_encoding_without_buffers_is_not_taken_for_missing_values():
    runs = module("pyarrow.compute").run_end_encode(module("pyarrow").array(["tea", "tea"]))
    with pytest.raises(TypeError, match="cast it first"):
        nf.Detector().detect_many(runs)


def test_a_failed_export_is_raised():
    class Remote:
        def __arrow_c_stream__(self):
            raise ConnectionError

    with pytest.raises(ConnectionError):
        nf.Detector().detect_many(Remote())


@pytest.mark.parametrize("bundled", [False, True])
def test_brief_and_long_lists_score_alike(bundled):
    texts = ["Thanks for the tea. See you!", "zxqy for the zxqy", "", "tea <unk> the", "the tea"]
    model = nf.WordModel.english()
    if not bundled:
        with pytest.warns(UserWarning, match="discounts"):
            model = nf.WordModel.train_texts(texts[:1], prune=0, smoothing="kneser-ney")
    expected = [sum(it[1] for it in model.word_scores(text)) for text in texts]
    for repeats in (1, 60, 2000):
        assert model.score_many(texts * repeats) == pytest.approx(expected * repeats)


def test_the_strings_of_a_column_do_not_grow():
    texts = [f"Чай {number}" for number in range(3)]
    sizes = list(map(sys.getsizeof, texts))
    nf.WordModel.train_texts(texts)
    nf.WordModel.english().score_many(texts)
    assert list(map(sys.getsizeof, texts)) == sizes
