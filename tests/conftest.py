"""Fixtures, and the Hypothesis settings: seeded and quick unless HYPOTHESIS_PROFILE=thorough."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import ngramfast as nf

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "ngramfast"]

settings.register_profile(
    "quick",
    max_examples=200,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=5000, derandomize=False
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def needs(present, what):
    """Skip the test if something is absent, unless this run must skip nothing."""
    if not present:
        (pytest.fail if os.environ.get("NGRAMFAST_SKIP_NOTHING") else pytest.skip)(f"needs {what}")


def module(name):
    """Import a package that the base install lacks."""
    needs(importlib.util.find_spec(name.partition(".")[0]), name)
    return importlib.import_module(name)


def file_of(model):
    """The bytes that saving a model writes."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return Path(folder, "model").read_bytes()


@pytest.fixture(scope="session")
def shared():
    needs(SHARED.is_dir(), "the evaluation data in ../shared")
    return SHARED


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file exactly as given, and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Run the command line in the test's folder."""

    def run(*arguments, stdin="", status=0, **options):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=stdin,
            encoding="utf-8",
            cwd=tmp_path,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def refusal(cli):
    """Run a command that must fail with one line and no result, and return that line."""

    def run(*arguments, status=1, **options):
        done = cli(*arguments, status=status, **options)
        assert not done.stdout
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    return run


@pytest.fixture
def mounted(tmp_path):
    """Run the command line between two shell commands, with mounts that only they see."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs mount namespaces")

    def run(before, *arguments, after="true"):
        script = f'{before} && {{ "$@"; status=$?; {after}; exit $status; }}'
        command = [*private, "sh", "-c", script, "sh", *COMMAND, *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.fixture
def tea_model(tmp_path):
    """The path of a small word model."""
    path = tmp_path / "tea.ngf"
    texts = ["The tea cools.", "The tea cools fast.", "The tea spills.", "A cup costs 12."]
    nf.WordModel.train_texts(texts).save(path)
    return path
