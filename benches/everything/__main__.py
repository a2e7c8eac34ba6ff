"""Times every feature on 1 kB, 1 MB and 10 MB of text.

    python -m benches.everything [PATTERN] [--chart FILE]

The peer is timed on the first two sizes. Growth is the time for the third over that for the second.
Answers are checked on the second. A peer that is a program is also set beside our command.
"""

import argparse
import contextlib
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benches.everything.calls import Answers, Calls
from benches.everything.cases import CASES, PROGRAMS, Case
from benches.everything.inputs import SIZES, Text
from benches.harness import NGRAMFAST, Fresh, Job, duration, race, start

# Sorting, and leaving the processor's caches, may cost this much more than the tenfold input.
MAX_GROWTH = 20


def tries(job: Job, text: Text, most: int = 100) -> list[float]:
    """The times of as many runs as fit in a moment. Each writes a file that does not exist yet."""
    times: list[float] = []
    begun = time.perf_counter()
    while len(times) < 3 or (time.perf_counter() - begun < 0.25 and len(times) < most):
        for output in text.folder.glob("output*"):
            output.unlink()
        times += race(job, rounds=1)
    return times


@contextlib.contextmanager
def server() -> Iterator[int]:
    with subprocess.Popen([NGRAMFAST, "serve", "--port", "0"], stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        try:
            yield int(re.findall(rb":(\d+)/", process.stderr.readline())[0])
        finally:
            process.terminate()


def interfaces(calls: Calls, port: int) -> dict[str, Job | None]:
    method, fields = calls.http or ("", {})
    body = json.dumps(fields, ensure_ascii=False).encode()
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def request() -> bytes:
        connection.request("POST", f"/api/{method}", body)
        response = connection.getresponse()
        if response.status != 200:
            sys.exit(f"/api/{method} answered {response.status}")
        return response.read()

    return {
        "Python": calls.python,
        "CLI": start([NGRAMFAST, *calls.command], calls.stdin) if calls.command else None,
        "HTTP": request if calls.http else None,
    }


def answers(calls: Calls, peer: Job | None, text: Text, port: int) -> Answers:
    """Do each job once, untimed, and keep what comes of it."""
    jobs = interfaces(calls, port)  # The timed ones must not inherit a connection gone idle.

    def printed() -> list[str]:
        given = calls.stdin.read_bytes() if calls.stdin else b""
        command = [str(it) for it in (NGRAMFAST, *calls.command)]
        done = subprocess.run(command, input=given, check=True, capture_output=True)
        return done.stdout.decode().split("\n")[:-1]

    def answer(name: str, job: Job | None) -> Any:
        result = job.answer() if isinstance(job, Fresh) else job() if job else None
        for output in text.folder.glob("output*"):
            return output.rename(output.with_stem(name))
        return result

    return Answers(
        answer("python", jobs["Python"]),
        answer("cli", printed if calls.command else None),
        json.loads(answer("http", jobs["HTTP"]) or "null"),
        answer("peer", peer),
    )


def measure(case: Case, texts: list[Text], port: int) -> dict[str, list[float]]:
    """The times at each size, by interface."""
    times: dict[str, list[float]] = {}
    for text in texts:
        calls = case.prepare(text)
        peer = None if text is texts[-1] else calls.baseline()
        if text is texts[1]:
            calls.check(answers(calls, peer, text, port))
        theirs = [] if peer is None else tries(peer, text)
        times.setdefault("peer", []).extend(sorted(theirs)[:1])
        for name, job in interfaces(calls, port).items():
            if job is not None:
                # The faster side must not get more tries as well.
                times.setdefault(name, []).append(min(tries(job, text, len(theirs))))
    if growth(times) > MAX_GROWTH:
        # Both sides may be timed with something of Python's that grows so.
        times["peer"].append(min(tries(calls.baseline(), texts[-1])))
    return times


def growth(times: dict[str, list[float]]) -> float:
    """The most that any of our interfaces slows down from the second size to the third."""
    return max(it[2] / it[1] for name, it in times.items() if name != "peer")


def marked(ratio: float) -> str:
    return f"{ratio:.1f}" if ratio >= 1 else f"**{ratio:.2f}**"


def compare(
    case: Case, times: dict[str, list[float]], size: int, bare: float
) -> tuple[str, float, bool]:
    """The cell for one size, the ratio of like to like, and whether we are fast enough."""
    theirs = times["peer"][size]
    ratio = theirs / (times.get("Python") or times["CLI"])[size]
    if case.peer not in PROGRAMS:
        return marked(ratio), ratio, ratio >= 1
    whole = theirs / times["CLI"][size]
    # No command in Python can beat a program that ends before a bare interpreter would.
    met = ratio >= 1 and (whole >= 1 or theirs < bare)
    return f"{marked(ratio)} (CLI {marked(whole)})", whole, met


def chart(ratios: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 0.21 * len(ratios) + 0.8), layout="constrained")
    axes = figure.subplots()
    names = sorted(ratios, key=ratios.__getitem__)
    bars = axes.barh(names, [ratios[name] - 1 for name in names], left=1, color="#2563c9")
    axes.bar_label(bars, [f"{ratios[name]:.1f}" for name in names], padding=3, fontsize=8)
    axes.set(xscale="log", xlabel="Times faster than the peer, on 1 MB", ymargin=0.01, xmargin=0.08)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="time only the matching features")
    parser.add_argument("--chart", type=Path)
    args, ratios, missed = parser.parse_args(), {}, False
    warnings.simplefilter("ignore", UserWarning)
    (bare,) = race(start([sys.executable, "-c", "pass"]), rounds=20)
    print("| Feature | Input | Python | CLI | HTTP | Growth | Peer | Faster, 1 kB | Faster, 1 MB |")
    print("|---" * 9 + "|")
    with server() as port:
        for case in (case for case in CASES if re.search(args.pattern, case.feature)):
            with tempfile.TemporaryDirectory() as folder:
                texts = [
                    Text(case.language, case.form, SIZES[it], Path(folder, it)) for it in SIZES
                ]
                times = measure(case, texts, port)
            faster, (_, usual), met = zip(
                *(compare(case, times, size, bare) for size in (0, 1)), strict=True
            )
            peer = times["peer"]
            name = case.language if case.form == "plain" else case.form
            ratios[f"{case.feature}, {name} ({case.peer})"] = usual
            missed |= not all(met) or growth(times) > max(MAX_GROWTH, peer[-1] / peer[1])
            cells = [
                " / ".join(map(duration, times.get(it, []))) for it in ("Python", "CLI", "HTTP")
            ]
            row = [case.feature, name, *cells, f"{growth(times):.0f}", case.peer, *faster]
            print("|", " | ".join(row), "|", flush=True)
    if args.chart:
        chart(ratios, args.chart)
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
