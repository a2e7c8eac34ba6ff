"""Absurd arguments raise ValueError or TypeError, and huge ones cost nothing."""

import inspect
import subprocess
import sys

import pytest

import ngramfast as nf
from ngramfast import kenlm

from .conftest import COMMAND, ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NUMBERS = [-1, 0, 2**31, 2**63, 2**64 - 1, 10**30, -1e308, 1e308, float("nan"), float("inf")]
ABSURD = [
    *NUMBERS,
    *([number] for number in NUMBERS),
    *({"english": number} for number in NUMBERS),
    *[None, True, object(), "", "\0", "\ud800", "x" * 5000, b"\xff", [], [None], [""], [[]], {}],
]


def calls(tmp_path):
    """Every public callable, with arguments that work."""
    text, arpa = ROOT / "examples" / "english.txt", ROOT / "tests" / "fixtures" / "words.arpa"
    counts, smoothed = (nf.WordModel.train(text, 3, 0, it) for it in ("backoff", "kneser-ney"))
    table, detector = nf.BigramModel.from_text("tea"), nf.Detector.train(ROOT / "examples")
    usual = {
        **dict.fromkeys(["text", "ngram", "bigram", "sentence", "word"], "te"),
        **dict.fromkeys(["infile1", "infile2", "testfile", "paths"], text),
        **dict.fromkeys(["in_state", "out_state", "state"], kenlm.State()),
        **{"texts": ["the tea"], "words": ["the"], "models": [counts], "folder": ROOT / "examples"},
    }
    yield from ((it, usual) for it in (nf.detect, nf.predict, nf.tokenize, nf.guess, nf.Detector))
    yield kenlm.Model, {"path": arpa}
    for at, owner in enumerate([counts, smoothed, table, detector, kenlm.Model(arpa)]):
        path = tmp_path / f"saved{at}"
        getattr(owner, "save", lambda _: None)(path)
        for name in dir(owner):
            if not name.startswith("_") and callable(getattr(owner, name)):
                yield getattr(owner, name), {**usual, "path": path}


def test_every_parameter_of_every_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tried = 0
    for call, usual in calls(tmp_path):
        parameters = inspect.signature(call).parameters
        arguments = {name: usual[name] for name, it in parameters.items() if it.default is it.empty}
        for name in parameters.keys() - {"client"}:
            for value in ABSURD:
                tried += 1
                try:
                    call(**{**arguments, name: value})
                except (ValueError, TypeError):
                    pass
                except OSError:
                    assert isinstance(value, str | bytes | list | dict) or call is kenlm.Model
    assert tried > 5000


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (f"predict -k {2**63}", 0),
        (f"detect --text tea --top {2**63}", 0),
        (f"ngrams tea.ngf --top {2**63}", 0),
        (f"generate --max-words {2**63}", 0),
        (f"train huge.arpa -o m --order {2**63}", 1),
        (f"detect --lines --threads {2**31}", 1),
        ("convert huge.arpa -o m", 1),
        ("filter /dev/zero --keep en", 1),
    ],
)
def test_huge_numbers_under_a_memory_cap(tmp_path, tea_model, write, arguments, status):
    import resource

    write(
        "huge.arpa", f"\\data\\\nngram 1={2**62}\nngram 2={2**62}\n\\1-grams:\n-1 a\n\\2-grams:\n"
    )
    done = subprocess.run(
        [*COMMAND, *arguments.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        capture_output=True,
        cwd=tmp_path,
        input=b"",
        timeout=60,
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (status, status), done.stderr
