"""Timing, peak memory, and the table of results that every benchmark prints."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
TOOLS = SHARED / "tools"
NGRAMFAST = Path(sys.executable).with_name("ngramfast")

Command = Sequence[str | Path | int]


def corpus(name: str) -> Path:
    """A file of the 100 MB corpus."""
    path = Path(os.environ.get("NGRAMFAST_CORPUS", "")) / name
    if not path.exists():
        sys.exit(f"set NGRAMFAST_CORPUS to the folder that holds {name}; see docs/benchmarks.md")
    return path


def agree(what: str, ours: object, theirs: object) -> None:
    """Stop unless both sides gave the same answer."""
    if ours != theirs:
        sys.exit(f"{what} differ: {str(ours)[:300]} against {str(theirs)[:300]}")


def at_least(what: str, share: float, least: float) -> None:
    """Stop unless enough of the answers were right."""
    if not share >= least:
        sys.exit(f"{what}: only {share:.2%}, where {least:.2%} is expected")


def check_scores(what: str, ours: Iterable[float], theirs: Iterable[float]) -> None:
    """Stop unless the log probabilities agree, but for rounding to single precision."""
    pairs = zip(ours, theirs, strict=True)
    agree(what, [(a, b) for a, b in pairs if not abs(a - b) <= 1e-5 * abs(b) + 1e-4], [])


def ask_all(call: Callable[[Any], object], items: Iterable[Any]) -> None:
    for item in items:
        call(item)


def copied(given: Any) -> Any:
    """An equal value whose strings are new."""
    if isinstance(given, list | tuple):
        return type(given)(map(copied, given))
    return given.encode().decode() if isinstance(given, str) else given


@dataclass
class Fresh:
    """A call whose strings are made anew, untimed, for each run: Python caches UTF-8 in a str."""

    call: Callable[[Any], Any]
    given: Any

    def prepared(self) -> Callable[[], object]:
        return partial(self.call, copied(self.given))

    def answer(self) -> Any:
        return self.call(self.given)


class Each(Fresh):
    """The same, with a call for each item. A timed run keeps no answers."""

    def prepared(self) -> Callable[[], object]:
        return partial(ask_all, self.call, copied(self.given))

    def answer(self) -> Any:
        return list(map(self.call, self.given))


Job = Callable[[], object] | Fresh


def race(*jobs: Job, rounds: int = 5) -> list[float]:
    """The best time of each job, in seconds. They take turns, so that drift hits all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            call = job.prepared() if isinstance(job, Fresh) else job
            start = time.perf_counter()
            call()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


@dataclass(frozen=True, order=True)
class Run:
    """One finished process."""

    seconds: float
    peak_mib: float
    output: str


def run(command: Command) -> Run:
    """Run a process to its end. GNU time starts it, so that it inherits none of our memory."""
    with tempfile.NamedTemporaryFile() as usage:
        timed = ["time", "-f", "%M", "-o", usage.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command[0]} failed: {done.stderr[-2000:]}")
        return Run(seconds, int(usage.read()) / 1024, done.stdout)


def clear(*outputs: Path) -> None:
    """Delete files and flush the disk, so that the next run pays for no earlier one's writing."""
    for output in outputs:
        output.unlink(missing_ok=True)
    os.sync()


def run_anew(command: Command, *outputs: Path) -> Run:
    """Run a process on an idle disk, where the files that it writes do not exist yet."""
    clear(*outputs)
    return run(command)


def start(command: Command, stdin: Path | None = None) -> Callable[[], None]:
    """A call that runs a short process, with nothing around it."""
    arguments, nowhere = list(map(str, command)), subprocess.DEVNULL

    def call() -> None:
        with Path(stdin or os.devnull).open("rb") as source:
            subprocess.check_call(arguments, stdin=source, stdout=nowhere, stderr=nowhere)

    return call


class Report:
    """Prints results as they come, and remembers whether any missed its target."""

    def __init__(self) -> None:
        self.missed = False
        print("| Job | ngramfast | Beside | Ratio | Target |\n|---|---|---|---|---|")

    def row(self, job: str, ours: str, theirs: str, ratio: str, target: str, met: bool) -> None:
        self.missed |= not met
        verdict = target if met else f"{target}: MISSED"
        print(f"| {job} | {ours} | {theirs} | {ratio} | {verdict} |", flush=True)

    def faster(self, job: str, ours: float, peer: str, theirs: float, target: float) -> None:
        """Our time must be `target` times shorter than the peer's."""
        ratio = theirs / ours
        beside = f"{peer} {duration(theirs)}"
        self.row(job, duration(ours), beside, f"{ratio:.2f}x faster", f"{target}x", ratio >= target)

    def within(
        self, job: str, ours: float, base: str, theirs: float, limit: float, unit: str = ""
    ) -> None:
        """Our time, or amount in `unit`, must be at most `limit` times the baseline."""
        show = (lambda amount: f"{amount:,.0f} {unit}") if unit else duration
        ratio = ours / theirs
        beside = f"{base} {show(theirs)}"
        self.row(job, show(ours), beside, f"{ratio:.2f}", f"at most {limit:.3g}", ratio <= limit)

    def exit(self) -> None:
        sys.exit(int(self.missed))


def duration(seconds: float) -> str:
    """A time to three figures."""
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns"
