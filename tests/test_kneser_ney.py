"""Kneser-Ney against the reference, and against KenLM's own output."""

import gzip
import math
from collections import Counter

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import ngramfast as nf

from .reference import tokens
from .reference.kneser_ney import KneserNey
from .strategies import corpora, grain, grains, options, texts, threads, zipf_lines

pytestmark = pytest.mark.filterwarnings("ignore:dropped .* literal", "ignore:too few rare")


def both(corpus, settings, **more):
    if not any(tokens.tokenize(text, settings["tokenizer"]) for text in corpus):
        reject()
    model = nf.WordModel.train_texts(corpus, smoothing="kneser-ney", **settings, **more)
    return model, KneserNey(corpus, **settings)


def everything(model, text):
    return model.predict(text, k=10**9, special=True)


def entries(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if "\t" in line]
    return {row[1]: (float(row[0]), float(row[2]) if row[2:] else 0) for row in rows}


@given(corpora, options, st.integers(0, 60), grains, threads)
def test_every_context_has_the_reference_distribution(corpus, settings, end, size, cores):
    with grain(size):
        model, expected = both(corpus, settings, threads=cores)
    text = corpus[0][:end]
    actual = {word: prob for word, prob, _ in everything(model, text)}
    sentence = tokens.scan(text, *expected.tokenizer)[-1]
    assert actual == pytest.approx(expected.distribution(sentence), rel=1e-4)
    assert sum(actual.values()) == pytest.approx(1, abs=1e-5)


@given(corpora, options, st.lists(texts, max_size=3))
def test_scores(corpus, settings, queries):
    model, expected = both(corpus, settings)
    queries = [text[:60] for text in [*queries, corpus[0]]]
    for text, total in zip(queries, model.score_many(queries), strict=True):
        sentences = tokens.tokenize(text, *expected.tokenizer) or [[]]
        logs = [
            math.log10(expected.distribution(words[:at])[word])
            for words in sentences
            for at, word in enumerate([*expected.known(words), "</s>"])
        ]
        assert [score for _, score, _, _ in model.word_scores(text)] == pytest.approx(
            logs, abs=1e-4
        )
        assert total == model.score(text) == pytest.approx(sum(logs), abs=1e-3)


@given(corpora, options, grains, threads)
def test_files_are_the_same_whatever_the_threads_and_survive_arpa(
    tmp_path_factory, corpus, settings, size, cores
):
    folder, (model, _) = tmp_path_factory.mktemp("model"), both(corpus, settings)
    model.save(folder / "a.ngf")
    with grain(size):
        again, _ = both(corpus, settings, threads=cores)
        again.save(folder / "b.ngf")
        again.save(folder / "b.arpa", threads=cores)
        loaded = nf.WordModel.load(folder / "b.arpa", model.tokenizer, threads=cores)
    assert (folder / "a.ngf").read_bytes() == (folder / "b.ngf").read_bytes()
    line = " ".join(corpus[0].split())
    assert (loaded.sizes, loaded.word_scores(line)) == (model.sizes, model.word_scores(line))


@pytest.mark.parametrize("prune", [[0], [0, 0, 1], [1, 2]])
def test_the_top_k_equals_a_full_scan(prune):
    lines = zipf_lines(words=600, lines=1500)
    model, expected = both(lines, {"tokenizer": "whitespace", "order": 3, "prune": prune})
    for text in ("", "w0", "w0 w0", "w1 w0", "w599 w2", "nothing"):
        scan = expected.distribution(text.split())
        ranked = [p for p in everything(model, text) if not p.word.startswith("<")]
        assert [p.score for p in ranked] == pytest.approx([scan[p.word] for p in ranked], rel=1e-4)
        assert ranked == sorted(ranked, key=lambda p: (-p.score, p.word))
        for k, prefix in ((1, ""), (3, ""), (5, "w1"), (5, "w25"), (40, "w"), (3, "x")):
            assert (
                model.predict(text, k, prefix)
                == [p for p in ranked if p.word.startswith(prefix)][:k]
            )


def test_a_long_text_is_scored_across_its_blocks():
    line = " ".join(zipf_lines(words=50, lines=200))
    model, expected = both([line], {"tokenizer": "whitespace", "order": 5})
    words = ["<s>", *line.split(), "</s>"]
    logs = [
        math.log10(expected.probability(tuple(words[max(0, at - 4) : at]), words[at]))
        for at in range(1, len(words))
    ]
    assert [score for _, score, _, _ in model.word_scores(line)] == pytest.approx(logs, abs=1e-4)


def test_a_tiny_corpus_trains_and_says_so_once():
    with pytest.warns(UserWarning, match="discounts of order 1, 2, 3; using 0.5") as notes:
        model = nf.WordModel.train_texts(["tea cools", "rain falls"], 3, smoothing="kneser-ney")
    assert (len(notes), model.predict("tea")[0].word, model.count("tea cools")) == (1, "cools", 1)


def test_a_backoff_model_names_the_option_for_probabilities(tea_model, tmp_path):
    model = nf.WordModel.load(tea_model)
    for call in (
        model.score,
        model.word_scores,
        model.perplexity,
        lambda text: model.score_many([text]),
    ):
        with pytest.raises(ValueError, match="--smoothing kneser-ney"):
            call("tea")
    with pytest.raises(ValueError, match="--smoothing kneser-ney"):
        model.save(tmp_path / "tea.arpa")


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_generation_follows_the_distribution(temperature):
    model = nf.WordModel.train_texts(["a b c", "a b", "a b c", "b a", "c b c"], 3, 0, "kneser-ney")
    weights = {
        p.word: p.score ** (1 / temperature) for p in everything(model, "a b") if p.word != "<unk>"
    }
    texts = (model.generate("a b", seed, temperature, max_words=1) for seed in range(5000))
    drawn = Counter(text[4:] or "</s>" for text in texts)
    for word, weight in weights.items():
        assert drawn[word] / 5000 == pytest.approx(weight / sum(weights.values()), abs=0.02)


def test_generation_by_seed_and_by_counts(tea_model):
    model = nf.WordModel.load(tea_model)
    assert model.generate("The", temperature=0) == "The tea cools"
    assert model.generate(seed=3) == model.generate(seed=3)
    endings = {model.generate("the", seed) for seed in range(50)}
    assert endings == {"the tea cools", "the tea cools fast"}
    assert nf.WordModel.train_texts(["ab c"], tokenizer="chars").generate() == "ab c"
    with pytest.raises(ValueError, match="temperature"):
        model.generate(temperature=-1)


@pytest.mark.parametrize(
    ("name", "prune"), [("genesis.o4", 0), ("genesis.o4.pruned", (0, 0, 1, 1))]
)
def test_the_numbers_are_those_of_kenlm(shared, tmp_path, name, prune):
    golden = shared / "data" / "kenlm-golden"
    model = nf.WordModel.train(golden / "genesis.tok", 4, prune, "kneser-ney", "whitespace")
    model.save(tmp_path / "own.arpa.gz")
    ours, theirs = entries(tmp_path / "own.arpa.gz"), entries(golden / f"{name}.arpa.gz")
    assert ours.keys() == theirs.keys()
    assert (
        max(abs(a - b) for key in ours for a, b in zip(ours[key], theirs[key], strict=True)) < 1e-4
    )

    queries = (golden / "queries.tok").read_text().splitlines()
    words = [field.split() for field in (golden / f"{name}.words.txt").read_text().split("\t")[:-1]]
    summary = [
        float(line.split("\t")[1])
        for line in (golden / f"{name}.summary.txt").read_text().splitlines()
    ]
    for each in (model, nf.WordModel.load(golden / f"{name}.arpa.gz")):
        scores = [score for query in queries for score in each.word_scores(query)]
        assert [score[2] for score in scores] == [int(word[1]) for word in words]
        assert [score[1] for score in scores] == pytest.approx(
            [float(word[2]) for word in words], abs=1e-4
        )
        it = each.measure(queries)
        assert [it.perplexity, it.perplexity_known, it.unknown, it.tokens] == pytest.approx(
            summary, rel=1e-5
        )


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "chars"])
def test_a_long_batch_scores_as_its_texts_do(tokenizer):
    """Long enough for the cache of pieces to start, and to grow while lookups are pending."""
    spell = str.maketrans("0123456789", "abcdéF.,ij")
    lines = [line.translate(spell) for line in zipf_lines(3000, 6000)]
    model = nf.WordModel.train_texts(lines[:2000], smoothing="kneser-ney", tokenizer=tokenizer)
    assert model.score_many(lines, threads=1) == list(map(model.score, lines))
    assert model.score("\n".join(lines)) == pytest.approx(
        sum(model.score(line) for line in lines if nf.tokenize(line, tokenizer))
    )
