"""Timing, peak memory, and the table of results that every benchmark prints."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
TOOLS = SHARED / "tools"
NGRAMFAST = Path(sys.executable).with_name("ngramfast")

Command = Sequence[str | Path]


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


def race(*calls: Callable[[], object], rounds: int = 5) -> list[float]:
    """The best time of each call, in seconds. They take turns, so that drift hits all alike."""
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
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
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *command], capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command[0]} failed: {done.stderr[-2000:]}")
        return Run(seconds, int(usage.read()) / 1024, done.stdout)


def start(command: Command) -> Callable[[], object]:
    """A call that runs a short process, with nothing around it."""
    return lambda: subprocess.run(command, check=True, capture_output=True)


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
