"""`ngramfast.kenlm` beside the real module, and our ARPA files in other programs."""

import copy
import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngramfast as nf
import ngramfast.kenlm as ours

from .conftest import module, needs
from .strategies import zipf_lines

IRSTLM = Path("/usr/lib/irstlm/bin")
QUERIES = [*zipf_lines(words=320, lines=100, seed=1), "", "w1\nw2 <s> w0 </s> <unk>", "w1\xa0w2"]


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("arpa") / "model.arpa"
    path.with_suffix(".txt").write_text(
        "".join(f"<s> {line} </s>\n" for line in zipf_lines(3000, 2000))
    )
    model = nf.WordModel.train_texts(
        zipf_lines(3000, 2000), 4, (0, 0, 1), "kneser-ney", "whitespace"
    )
    for suffix in (".arpa", ".arpa.gz", ".ngf"):
        model.save(path.with_suffix(suffix))
    return path


def walk(module, model, words):
    """The full score of each word, and the state after it."""
    state, steps = module.State(), []
    model.BeginSentenceWrite(state)
    for word in words:
        before, state = state, module.State()
        full = model.BaseFullScore(before, word, state)
        assert model.BaseScore(before, word, module.State()) == full.log_prob
        steps.append(((full.log_prob, full.ngram_length, full.oov), state))
    return steps


def assert_same_answers(model, real, queries):
    assert model.order == real.order
    steps, real_steps = [], []
    for query in queries:
        for ends in ({}, {"bos": False}, {"eos": False}):
            assert model.score(query, **ends) == pytest.approx(real.score(query, **ends), abs=1e-4)
            expected = [pytest.approx(step, abs=1e-5) for step in real.full_scores(query, **ends)]
            assert list(model.full_scores(query, **ends)) == expected
        assert model.perplexity(query) == pytest.approx(real.perplexity(query), rel=1e-4)
        assert [word in model for word in query.split()] == [word in real for word in query.split()]
        steps += walk(ours, model, query.split())
        real_steps += walk(module("kenlm"), real, query.split())
    assert [step[0] for step in steps] == [pytest.approx(step[0], abs=1e-5) for step in real_steps]
    return [step[1] for step in steps], [step[1] for step in real_steps]


@pytest.mark.parametrize("suffix", [".arpa", ".ngf"])
def test_the_answers_are_those_of_kenlm(arpa, suffix):
    real = module("kenlm").Model(str(arpa.with_suffix(".arpa.gz")))
    states, real_states = assert_same_answers(ours.Model(arpa.with_suffix(suffix)), real, QUERIES)
    assert (
        len(set(states)) == len(set(real_states)) == len(set(zip(states, real_states, strict=True)))
    )


@pytest.mark.filterwarnings("ignore:.*<unk> is not listed")
@pytest.mark.parametrize("name", ["test.arpa", "test_nounk.arpa"])
def test_the_test_models_of_kenlm(shared, name):
    path, rng = shared / "data" / "kenlm-golden" / name, random.Random(0)
    words = "looking on a little more loin also would consider higher to look good unknown the , ."
    queries = [" ".join(words.split()[rng.randrange(12) :][: rng.randrange(9)]) for _ in range(100)]
    model, real = ours.Model(path), module("kenlm").Model(str(path))
    # These files lack some suffixes. KenLM makes them up and reports their length; we do not.
    for query in queries:
        expected = [pytest.approx(step[::2], abs=1e-5) for step in real.full_scores(query)]
        assert [step[::2] for step in model.full_scores(query)] == expected
        assert [step[0][::2] for step in walk(ours, model, query.split())] == expected[:-1]


def test_the_rest_of_the_interface(arpa, tea_model):
    config = ours.Config()
    config.load_method = ours.LoadMethod.LAZY
    model = ours.LanguageModel(os.fsencode(arpa), config)
    assert (model.path, repr(model)) == (os.fsencode(arpa), "<Model from b'model.arpa'>")
    assert pickle.loads(pickle.dumps(model)).score(b"w0 w1") == model.score("w0 w1")
    state = ours.State()
    model.NullContextWrite(state)
    assert model.BaseScore(state, "w0", state) == model.score("w0", False, False)
    assert copy.copy(state) == copy.deepcopy(state) == state != ours.State()
    for path in (arpa.parent / "missing", arpa.with_suffix(".txt"), tea_model):
        with pytest.raises(OSError, match=r"no such file|not a model|kneser-ney"):
            ours.Model(path)


def test_pyctcdecode_decodes_the_same_text(tmp_path, monkeypatch):
    numpy, real = module("numpy"), module("kenlm")
    module("pyctcdecode")
    sentences = ["the tea cools", "the rain falls", "a cat sat on the mat", "the tea is hot"]
    with pytest.warns(UserWarning, match="too few rare"):
        nf.WordModel.train_texts(sentences * 3, 3, 0, "kneser-ney").save(tmp_path / "model.arpa")
    labels, rng = ["", *" abcdefghijklmnopqrstuvwxyz"], numpy.random.default_rng(0)
    heard = []
    for sentence in sentences * 3:
        frames = [labels.index(label) for letter in sentence for label in (letter, "")]
        heard.append(
            rng.normal(0, 1.5, (len(frames), len(labels))) + 6 * numpy.eye(len(labels))[frames]
        )

    def decode(module, path):
        monkeypatch.setattr(sys.modules["pyctcdecode.decoder"], "kenlm", module)
        monkeypatch.setattr(sys.modules["pyctcdecode.language_model"], "kenlm", module)
        decoder = sys.modules["pyctcdecode"].build_ctcdecoder(labels, path, alpha=2)
        return [decoder.decode(logits, beam_width=30) for logits in heard]

    path = str(tmp_path / "model.arpa")
    assert decode(ours, path) == decode(real, path) != decode(real, None)


def test_irstlm_and_we_read_each_other(arpa, tmp_path):
    needs(shutil.which("tlm", path=IRSTLM), "Debian's irstlm")
    lines = zipf_lines(3000, 2000)[:200]
    (tmp_path / "test.txt").write_text("".join(f"<s> {line} </s>\n" for line in lines))

    def run(program, *arguments):
        command = [IRSTLM / program, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    run("tlm", f"-tr={arpa.with_suffix('.txt')}", "-n=3", "-lm=wb", "-o=theirs.arpa")
    for path in (arpa, tmp_path / "theirs.arpa"):
        perplexity = run("compile-lm", path, "--eval=test.txt").split("PP=")[1].split()[0]
        assert nf.WordModel.load(path).perplexity(lines) == pytest.approx(
            float(perplexity), abs=0.01
        )


def test_a_subclass_may_have_its_own_arguments(arpa):
    class Named(ours.Model):
        def __init__(self, name, *, file):
            super().__init__(file)
            self.name = name

    assert Named("mine", file=arpa).score("w1 w2") == ours.Model(arpa).score("w1 w2")
    with pytest.raises(ValueError, match="with a path first"):
        ours.Model.__new__(ours.Model).score("w1")
