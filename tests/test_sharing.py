"""Models pickle, copy, and work under threads, `fork` and `spawn`."""

import copy
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ngramfast as nf
from ngramfast import kenlm

from .conftest import ROOT, file_of, module
from .strategies import zipf_lines

TEXTS = ["Où est la gare ?", "Thanks for the tea.", "Wo ist der Bahnhof?"] * 1000


class Subclass(kenlm.Model):
    pass


def answers(model):
    if isinstance(model, nf.Detector):
        return model.languages, model.rank_many(TEXTS, threads=2)
    if isinstance(model, nf.WordModel):
        return model.tokenizer, model.predict("so"), model.score_many(TEXTS, threads=2)
    if isinstance(model, nf.BigramModel):
        return model.most_common()
    return type(model), model.path, model.score("Thanks for the tea.")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Every kind of model, none of whose files exists any longer."""
    folder = tmp_path_factory.mktemp("gone")
    for name in ("english.txt", "french.txt"):
        shutil.copy(ROOT / "examples" / name, folder)
    nf.Detector.train(folder).save(folder / "detector")
    with pytest.warns(UserWarning, match="discounts"):
        words = nf.WordModel.train_texts([*TEXTS, "so I"], smoothing="kneser-ney")
    words.with_spellings(["I"]).save(folder / "words")
    words.save(folder / "words.arpa")
    models = [
        nf.Detector(),
        nf.Detector(["en", "fr"], min_confidence=0.5),
        nf.Detector.load(folder / "detector", ["french"]),
        nf.WordModel.english(),
        nf.WordModel.load(folder / "words"),
        nf.WordModel.load(folder / "words.arpa", "words"),
        nf.BigramModel.from_text('a "b"\n\u0301\\'),
        nf.BigramModel.from_text(""),
        kenlm.Model(folder / "words.arpa"),
        Subclass(folder / "words"),
    ]
    shutil.rmtree(folder, ignore_errors=True)
    return models


def test_copies_answer_the_same(models):
    dill = module("dill")
    for model in models:
        pickled = [it.loads(it.dumps(model)) for it in (pickle, dill)]
        for twin in (*pickled, copy.copy(model), copy.deepcopy(model)):
            assert answers(twin) == answers(model)


def test_bundled_models_pickle_as_their_names():
    for model in (nf.Detector(), nf.Detector(["en", "fr"]), nf.WordModel.english()):
        assert len(pickle.dumps(model)) < 200
        assert copy.deepcopy(model) is model


def test_a_model_knows_its_size(models):
    assert sys.getsizeof(models[3]) == pytest.approx(len(file_of(models[3])), rel=0.01)


def test_results_pickle():
    model = nf.WordModel.english()
    for result in (model.measure(TEXTS), model.evaluate_texts(TEXTS[:3]), model.predict("so")):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_damaged_pickle_is_refused(models):
    damaged = bytearray(pickle.dumps(models[4]))
    damaged[len(damaged) // 2] ^= 1
    with pytest.raises(ValueError, match="the pickle: the model is damaged"):
        pickle.loads(damaged)


def train(_):
    return nf.WordModel.train_texts(zipf_lines(50, 20_000), threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_pool_after_threaded_work(models, method):
    expected, trained = list(map(answers, models)), train(0)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(answers, models).get(60) == expected
        assert [it.sizes for it in pool.map_async(train, range(2)).get(60)] == [trained.sizes] * 2


def test_threads_share_every_model(models):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answers, models * 4)) == list(map(answers, models)) * 4


def test_other_threads_run_during_long_spans():
    detector, interval = nf.Detector(), sys.getswitchinterval()
    text = "The tea cools. Le thé refroidit. " * 200_000
    # Python will not take the GIL away, so this thread goes on only once the call gives it up.
    sys.setswitchinterval(100)
    try:
        with ThreadPoolExecutor(1) as pool:
            spans = pool.submit(detector.spans, text)
            assert spans.running()
    finally:
        sys.setswitchinterval(interval)
    assert spans.result()


DAEMON = """
import threading, time, ngramfast as nf
def endless(item):
    while True:
        time.sleep(0.001)
        yield item
model = nf.WordModel.train_texts(["hello there"], prune=0)
for call, item in [
    (nf.Detector().detect_many, "hello there"),
    (nf.WordModel.english().score_many, "hello there"),
    (nf.WordModel.train_texts, "hello there"),
    (nf.WordModel.train, "path"),
    (nf.WordModel.merge, model),
]:
    threading.Thread(target=call, args=[endless(item)], daemon=True).start()
time.sleep(0.02)
"""
FORK = """
import os, signal, threading, ngramfast as nf
threading.Thread(target=nf.predict).start()
if os.fork() == 0:
    signal.alarm(10)
    os._exit(not nf.predict("thank you"))
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("code", [DAEMON, FORK], ids=["exit", "fork"])
def test_a_thread_in_mid_call_harms_no_exit_or_fork(code):
    for _ in range(8):
        done = subprocess.run([sys.executable, "-Wignore", "-c", code], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")


def test_a_guess_pickles():
    examples = ROOT / "examples"
    guess = nf.guess(examples / "english.txt", examples / "french.txt", examples / "messages.txt")
    names = ["verdict", "logprob1", "logprob2", "weights", "unseen1", "unseen2"]
    twin = pickle.loads(pickle.dumps(guess))
    assert [getattr(twin, name) for name in names] == [getattr(guess, name) for name in names]
