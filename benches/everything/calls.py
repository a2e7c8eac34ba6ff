"""What a case prepares for one text, and what its check is given."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from benches.harness import Command, Job


@dataclass
class Answers:
    """The file that each way of doing a job wrote, or else its result, lines or decoded JSON."""

    python: Any
    cli: Any
    http: Any
    peer: Any


@dataclass
class Calls:
    """One job by each way of doing it. The baseline is made only if it is to be timed."""

    check: Callable[[Answers], None]
    baseline: Callable[[], Job]
    python: Job | None = None
    command: Command = ()
    stdin: Path | None = None
    http: tuple[str, dict[str, str]] | None = None


def alike(ours: Iterable[object], theirs: Iterable[object]) -> float:
    """The share of places where two sequences of one length are equal."""
    return fmean(a == b for a, b in zip(ours, theirs, strict=True))


def overlap(ours: Counter[Any], theirs: Counter[Any]) -> float:
    """The share of the larger of two bags that the other has too."""
    return (ours & theirs).total() / max(ours.total(), theirs.total())
