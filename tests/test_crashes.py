"""Whatever befalls a command that writes a file, the earlier file stays whole."""

import contextlib
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ngramfast as nf

from .conftest import COMMAND
from .strategies import zipf_lines

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs unnamed files and mounts")

COMMANDS = {
    "train": "train {0}/text --tokenizer whitespace --smoothing kneser-ney",
    "convert": "convert {0}/model.arpa",
    "merge": "merge {0}/model {0}/model --prune 0",
    "filter": "filter {0}/text {0}/text {0}/text --annotate",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "text").write_text("\n".join(zipf_lines(5000, 15_000)))
    model = nf.WordModel.train(folder / "text", 4, 0, "kneser-ney", "whitespace")
    for name in ("model", "model.arpa"):
        model.save(folder / name)
    return folder


def is_writing(process, folder):
    """Whether the process has put bytes into a file in `folder`, with or without a name."""
    with contextlib.suppress(OSError):
        opened = Path(f"/proc/{process.pid}/fd").iterdir()
        return any(it.readlink().parent == folder and it.stat().st_size for it in opened)


@pytest.mark.parametrize("name", COMMANDS)
def test_killed_at_any_moment(inputs, tmp_path, name):
    output, rng = tmp_path / "out", random.Random(name)
    command = [*COMMAND, *COMMANDS[name].format(inputs).split(), "-o", output]
    begun = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    seconds, whole = time.monotonic() - begun, output.read_bytes()
    for turn in range(12):
        output.write_bytes(b"earlier")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            if turn % 3:
                time.sleep(rng.uniform(0.3, 1.2) * seconds)
            else:
                while process.poll() is None and not is_writing(process, tmp_path):
                    pass
            process.kill()
        assert output.read_bytes() in (b"earlier", whole)
        # Only between naming the finished file and renaming it could anything else be left.
        assert all(path == output or path.read_bytes() == whole for path in tmp_path.iterdir())


@pytest.mark.parametrize("name", COMMANDS)
def test_on_a_full_disk(inputs, tmp_path, mounted, name):
    (tmp_path / "disk").mkdir()
    done = mounted(
        "mount -t tmpfs -o size=300k none disk && echo earlier >disk/out",
        *COMMANDS[name].format(inputs).split(),
        *["-o", "disk/out"],
        after="ls -A disk; cat disk/out",
    )
    assert (done.returncode, done.stdout) == (1, "out\nearlier\n")
    assert done.stderr.endswith(
        "disk/out: the disk is full; free some space or write to another disk\n"
    )


def test_retraining_over_a_model_that_another_process_has_open(cli, tmp_path, inputs):
    cli("train", inputs / "text", "--tokenizer", "whitespace", "-o", "model")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*COMMAND, "predict", "-m", tmp_path / "model", "-"], **pipes) as reader:
        print("w1 w2", file=reader.stdin)
        before = reader.stdout.readline()
        cli("train", "-", "-o", "model", stdin="tea")
        assert reader.communicate("w1 w2\n")[0] == before
    assert reader.returncode == 0
