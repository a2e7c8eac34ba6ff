"""Training within a memory limit gives the same file, and leaves nothing behind."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given

import ngramfast as nf

from .conftest import COMMAND, file_of
from .strategies import corpora, grain, grains, model_options, threads

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# A process inherits the peak of whatever started it, but not this figure.
MEASURED = (
    "import re, sys; from ngramfast.cli import main; assert main(sys.argv[1:]) == 0; "
    r"print(re.search(r'VmHWM:\s+(\d+)', open('/proc/self/status').read())[1])"
)


def peak_mib(*arguments):
    return int(subprocess.check_output([sys.executable, "-c", MEASURED, *arguments])) / 1024


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Five million words, a fifth of them one word, with few repeated n-grams."""
    rng, path = random.Random(0), tmp_path_factory.mktemp("memory") / "large.txt"
    words = [f"w{n}" for n in range(20_000)] + ["the"] * 5000 + ["\n"] * 1000
    path.write_text(" ".join(rng.choices(words, k=5_000_000)))
    return path


@given(corpora, model_options, grains, threads)
def test_spilling_everything_changes_no_byte(corpus, settings, size, cores):
    corpus = [*corpus, "a"]
    expected = file_of(nf.WordModel.train_texts(corpus, **settings))
    with grain(size):
        spilled = nf.WordModel.train_texts(corpus, **settings, memory="1G", threads=cores)
    assert file_of(spilled) == expected


@linux
@pytest.mark.parametrize(
    ("options", "name"),
    [
        ([], "model"),
        (["--smoothing", "kneser-ney", "--prune", "0"], "model.arpa"),
        (["--smoothing", "kneser-ney", "--prune", "1", "--order", "6"], "model"),
    ],
)
def test_the_limit_holds(large, tmp_path, options, name):
    command = ["train", large, "--tokenizer", "whitespace", *options]
    free, bounded = tmp_path / name, tmp_path / f"bounded-{name}"
    assert peak_mib(*command, "-o", free) > 64 * 1.2
    assert peak_mib(*command, "-o", bounded, "--memory", "64M", "--temp-dir", tmp_path) < 64 * 1.2
    assert free.read_bytes() == bounded.read_bytes()
    assert sorted(tmp_path.iterdir()) == [bounded, free]


@linux
def test_the_limit_holds_for_merging(large, tmp_path):
    counts, merged = tmp_path / "counts", tmp_path / "merged"
    nf.WordModel.train(large, prune=0, tokenizer="whitespace").save(counts)
    options = ["--smoothing", "kneser-ney", "--memory", "64M"]
    assert peak_mib("merge", counts, counts, "-o", merged, *options) < 64 * 1.2
    expected = nf.WordModel.train([large] * 2, smoothing="kneser-ney", tokenizer="whitespace")
    assert merged.read_bytes() == file_of(expected)


def test_too_little_for_the_vocabulary_names_enough(cli, refusal, write):
    write("words.txt", " ".join(f"word{n}" for n in range(700_000)))
    options = ["words.txt", "--tokenizer", "whitespace", "--prune", "0", "-o", "model"]
    for command in (["train", *options], ["merge", "model", "-o", "merged"]):
        for limit in ("1K", "60M"):
            needed = re.search(r"use --memory (\d+)M", refusal(*command, "--memory", limit))[1]
            assert 60 < int(needed) < 200
            cli(*command, "--memory", f"{needed}M")


@pytest.mark.parametrize("size", ["2G", "2gb", "1.5 GiB", "2048M", 2**31, 2e9])
def test_sizes_as_people_write_them(size):
    assert nf.WordModel.train_texts(["tea"], memory=size).tokens == 1


@pytest.mark.parametrize("size", ["", "G", "lots", "-1G", "2X", "nanG", "é", 0, -5, float("inf")])
def test_other_sizes_are_refused(size):
    with pytest.raises(ValueError, match="such as 500M or 2G"):
        nf.WordModel.train_texts(["tea"], memory=size)


def test_a_missing_folder_is_refused_at_once(refusal):
    message = refusal("train", "-", "-o", "model", "--temp-dir", "nowhere", stdin="tea")
    assert "nowhere, the folder for temporary files (--temp-dir): no such" in message


@linux
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", 0)])
def test_temporary_files_go_with_the_process(large, tmp_path, how):
    def has_spilled(pid):
        return f"{tmp_path}/spill/" in Path(f"/proc/{pid}/maps").read_text()

    (tmp_path / "spill").mkdir()
    with subprocess.Popen(
        [*COMMAND, "train", *[large] * 4, "--memory", "64M", "-o", tmp_path / "model"],
        env={**os.environ, "TMPDIR": str(tmp_path / "spill")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not has_spilled(process.pid):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(how)
        assert process.wait(30) in (130, -how)
    assert list(tmp_path.rglob("*")) == [tmp_path / "spill"]


@linux
def test_a_full_disk_for_temporary_files_is_named(large, tmp_path, mounted):
    (tmp_path / "spill").mkdir()
    done = mounted(
        f"mount -t tmpfs -o size=4m none {tmp_path}/spill",
        *["train", large, "--memory", "64M", "--temp-dir", "spill", "-o", "model"],
    )
    assert done.returncode == 1
    assert "spill, the folder for temporary files (--temp-dir): the disk is full" in done.stderr
    assert list(tmp_path.rglob("*")) == [tmp_path / "spill"]


@linux
@pytest.mark.parametrize(("limit", "spills"), [(90_000_000, True), (10**10, False)])
def test_the_default_follows_a_container_s_limit(large, mounted, limit, spills):
    """Spilling shows by failing, since the folder for it is missing."""
    groups = f"mkdir memory && echo {limit} | tee memory.max memory/memory.limit_in_bytes"
    done = mounted(
        "export TMPDIR=nowhere; mount -t tmpfs none /sys/fs/cgroup && "
        f"(cd /sys/fs/cgroup && {groups})",
        *["train", large, "-o", "model"],
    )
    assert (done.returncode, "the folder for temporary files" in done.stderr) == (spills, spills)
