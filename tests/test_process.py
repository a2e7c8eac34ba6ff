"""The command line as a Unix process: signals, pipes, full disks and terminals."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from .conftest import COMMAND, module

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and terminals")

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def allow_interrupts():
    """Undo what a shell does to the jobs that it starts in the background."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def read_until(terminal, wanted):
    seen, deadline = b"", time.monotonic() + 30
    while wanted not in seen:
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], seen
        seen += os.read(terminal, 4096)


def test_ctrl_c_stops_training_and_keeps_the_earlier_model(tmp_path, tea_model):
    earlier = tea_model.read_bytes()
    command = [*COMMAND, "train", "-", "-o", tea_model]
    with subprocess.Popen(command, preexec_fn=allow_interrupts, **PIPES) as process:
        process.stdin.write(b"more than a pipe holds\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stderr.read() == b"ngramfast: interrupted\n"
    assert (list(tmp_path.iterdir()), tea_model.read_bytes()) == ([tea_model], earlier)


def test_a_failed_write_keeps_the_earlier_model(refusal, tmp_path, tea_model):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    earlier = tea_model.read_bytes()
    assert "tea.ngf: " in refusal("train", "-", "-o", tea_model, stdin="a b", preexec_fn=limit)
    assert (list(tmp_path.iterdir()), tea_model.read_bytes()) == ([tea_model], earlier)


def test_a_full_disk_is_named(refusal, tea_model):
    assert "/dev/full: the disk is full" in refusal("train", "-", "-o", "/dev/full", stdin="tea")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "standard output: the disk is full" in refusal("info", tea_model, stdout=full)
        assert "the disk is full" in refusal("bigrams", "-", stdin="tea", stdout=full)


def test_a_closed_pipe_ends_quietly(cli, tea_model):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (["ngrams", tea_model], ["bigrams", "-"], ["predict", "-m", tea_model, "-"]):
        assert not cli(*arguments, stdin="tea", stdout=writer, status=141).stderr
    os.close(writer)


def test_lines_are_answered_as_they_arrive(tea_model):
    with subprocess.Popen(
        [*COMMAND, "predict", "-m", tea_model, "-"], bufsize=0, **PIPES
    ) as process:
        for question, answer in ((b"a\n", b"cup"), (b"the tea\n", b"cools")):
            process.stdin.write(question)
            read_until(process.stdout.fileno(), answer)


def test_the_prompt_completes_and_predicts(tea_model):
    module("readline")
    terminal, device = os.openpty()
    command = [*COMMAND, "predict", "-m", tea_model, "--interactive"]
    with subprocess.Popen(command, stdin=device, stdout=device, stderr=device) as process:
        try:
            read_until(terminal, b"> ")
            os.write(terminal, b"the tea coo\t")
            read_until(terminal, b"cools ")
            os.write(terminal, b"\n")
            read_until(terminal, b"fast\t")
        finally:
            process.kill()


def test_progress_shows_on_a_terminal(tmp_path):
    terminal, device = os.openpty()
    command = [*COMMAND, "train", "-", "-o", tmp_path / "model"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=device, env=environment
    ) as process:
        read_until(terminal, b"reading")
        process.communicate(b"tea cools")
        read_until(terminal, b"2 words gave")


@pytest.mark.parametrize(
    "arguments",
    [
        ["info", "-"],
        ["detect", "fifo"],
        ["detect", "--lines", "many"],
        ["bigrams", "many", "-o", "fifo"],
    ],
    ids=" ".join,
)
def test_ctrl_c_ends_any_wait(tmp_path, write, arguments):
    os.mkfifo(tmp_path / "fifo")
    write("many", "more than a pipe holds\n" * 100_000)
    options = {"cwd": tmp_path, "preexec_fn": allow_interrupts, **PIPES}
    with subprocess.Popen([*COMMAND, *arguments], **options) as process:
        try:
            asleep, status = 0, Path(f"/proc/{process.pid}/stat")
            while asleep < 20:
                time.sleep(0.01)
                asleep = asleep + 1 if ") R " not in status.read_text() else 0
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 130
        finally:
            process.kill()


def test_closed_standard_streams(cli):
    done = cli("detect", "--text", "tea", preexec_fn=lambda: os.close(1), status=1)
    assert done.stderr.startswith("ngramfast: standard output is closed")
    assert not cli("predict", "-i", preexec_fn=lambda: os.close(0)).stderr
