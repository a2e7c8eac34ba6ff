"""Counting on a Dask cluster. This only lays out the tasks; Dask schedules and retries them."""

import logging
import operator
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from ngramfast._core import Plan, WordModel
from ngramfast._extras import missing_extra

try:
    from distributed import Client, Future, KilledWorker
    from distributed.comm.core import CommClosedError
except ModuleNotFoundError as _error:
    raise missing_extra("a cluster", "dask", _error) from None

# Counting a share takes a worker about ten times its size.
SHARE_BYTES = range(64 << 10, 32 << 20)
SHARES_A_THREAD = 4
LEAST_SHARES = 8
# More shares than this cost the scheduler more than they save, unless the text needs them.
ENOUGH_SHARES = 128
# The most pieces that one step of the exchange cuts a result into.
FAN = 16

# For each of some ranges of first words, its runs of counts.
Runs = list[list[tuple[bytes, bytes]]]


def connect(address: str) -> Client:
    """A client of the scheduler at `address`."""
    # Dask would log every failed task beside the one line that we print.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError):
        raise OSError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` "
            "printed, as in tcp://HOST:8786"
        ) from None


class Counting:
    """The counting of some files, which every worker must be able to open by the same path."""

    def __init__(self, client: Client, plan: Plan, paths: list[Path]) -> None:
        self.client, self.plan = client, plan
        self.paths = [path if str(path) == "-" else path.absolute() for path in paths]
        self.futures: list[Future[Any]] = []

    def submit(self, function: Any, *arguments: object) -> "Future[Any]":
        # Files may have changed since an earlier call with the same arguments.
        self.futures.append(self.client.submit(function, *arguments, pure=False))
        return self.futures[-1]

    def run(self) -> tuple[WordModel, Iterator[list[bytes]]]:
        """The vocabulary, and the counts of each range of first words."""
        plan, submit = self.plan, self.submit
        size = sum(path.stat().st_size for path in self.paths if path.is_file())
        threads = sum(self.client.nthreads().values())
        if not threads:
            warnings.warn("the cluster has no workers yet; waiting for one", stacklevel=2)
        wanted = min(max(LEAST_SHARES, SHARES_A_THREAD * threads), ENOUGH_SHARES)
        size = min(max(size // wanted, SHARE_BYTES.start), SHARE_BYTES.stop)
        counted = [submit(Plan.count, plan, share) for share in plan.shares(self.paths, size)]
        found = result(submit(list, [submit(outline, share) for share in counted]))
        plan.review([review for _, review in found], any(has_words for has_words, _ in found))

        shares = [
            submit(operator.getitem, c, 0) for c, f in zip(counted, found, strict=True) if f[0]
        ]
        words = submit(
            Plan.words, plan, [submit(Plan.words, plan, [s], False) for s in shares], True
        )
        count = max(len(shares), LEAST_SHARES)
        split = [submit(Plan.split, plan, share, words, count) for share in shares]
        ranges = [submit(add, plan, parts, words) for parts in self.exchange(split, count)]
        # Dask frees a result once nothing refers to it, and makes it again if it must.
        self.futures = ranges
        return result(words), self.ranges()

    def exchange(self, parts: "list[Future[Runs]]", count: int) -> "Iterator[list[Future[Runs]]]":
        """For each of the `count` ranges that all `parts` cover, the parts that cover it alone.

        Cutting and joining in steps takes n log n tasks, where one step would take n squared.
        """
        step = -(-count // FAN)
        for start in range(0, count, step):
            pieces = [self.submit(operator.getitem, it, slice(start, start + step)) for it in parts]
            if (width := min(step, count - start)) == 1:
                yield pieces
            else:
                groups = (pieces[at : at + FAN] for at in range(0, len(pieces), FAN))
                yield from self.exchange([self.submit(join, group) for group in groups], width)

    def ranges(self) -> Iterator[list[bytes]]:
        while self.futures:
            yield result(self.futures.pop(0))

    def cancel(self) -> None:
        """Stop whatever is still to be done."""
        self.client.cancel(self.futures)


def outline(counted: tuple[WordModel | None, Any]) -> tuple[bool, Any]:
    """All of a share's result but its counts."""
    return counted[0] is not None, counted[1]


def join(parts: list[Runs]) -> Runs:
    """One part with the runs of several that cover the same ranges."""
    return [[run for runs in each for run in runs] for each in zip(*parts, strict=True)]


def add(plan: Plan, parts: list[Runs], words: WordModel) -> list[bytes]:
    """The counts of the one range that `parts` cover."""
    return plan.add(join(parts)[0], words)


def result(future: "Future[Any]") -> Any:
    try:
        return future.result()
    except KilledWorker:
        raise OSError("workers keep dying on this job; give each more memory") from None
    except (CancelledError, CommClosedError):
        raise OSError(
            "the cluster dropped the job; check that its scheduler is running, and has ngramfast"
        ) from None
