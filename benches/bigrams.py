"""Counting and scoring character bigrams beside NumPy, and the start-up of `guess`."""

import gzip
import math
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np

import ngramfast as nf
from benches.harness import DATA, NGRAMFAST, Report, agree, corpus, race, start

LARGE_BYTES = 100_000_000
TARGETS = {"English": 10, "French": 10, "Russian": 3, "Chinese": 3}


def sample(language: str) -> str:
    """Real text, already in the form that both sides count alike."""
    if language == "English":
        text = corpus("large.txt").read_text("utf-8")
    else:
        label = {"French": "fra", "Russian": "rus", "Chinese": "zho"}[language]
        files = sorted((DATA / "langid" / "train").glob(f"*/{label}*.txt.gz"))
        text = "".join(gzip.decompress(path.read_bytes()).decode() for path in files)
    lines = (line.strip() for line in unicodedata.normalize("NFC", text).splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def with_numpy(path: Path) -> tuple[int, float]:
    """The number of distinct bigrams, and the text's log probability under its own table."""
    text = " " + path.read_bytes().decode()
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    size = int(codes.max()) + 1
    # Number the characters if a table by code point would be large, or larger than the text.
    if size > 2048 or size**2 > len(codes):
        present = np.zeros(size, bool)
        present[codes] = True
        codes, size = (np.cumsum(present, dtype=np.uint32) - 1)[codes], int(present.sum())
    counts = np.bincount(codes[:-1] * size + codes[1:])
    seen = np.flatnonzero(counts)
    contexts = np.bincount(seen // size, counts[seen])
    return len(seen), float(counts[seen] @ np.log(counts[seen] / contexts[seen // size]))


def large_file(report: Report, language: str, path: Path) -> None:
    text = sample(language).encode()
    path.write_bytes(text * math.ceil(LARGE_BYTES / len(text)))
    table = nf.BigramModel.from_file(path)
    other = nf.BigramModel.from_file(DATA / "genesis" / "GEN.DE")
    distinct, logprob = with_numpy(path)
    agree("distinct bigrams", len(table), distinct)
    agree("log probabilities", round(nf.guess(table, other, path).logprob1 / logprob, 9), 1)
    ours, theirs = race(lambda: nf.guess(table, other, path), lambda: with_numpy(path))
    job = f"Count and score bigrams, {language}, {path.stat().st_size / 1e6:.0f} MB"
    report.faster(job, ours, "NumPy", theirs, TARGETS[language])


def main() -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        for language in TARGETS:
            large_file(report, language, Path(folder) / "large.txt")
    files = [DATA / "genesis" / name for name in ("GEN.EN", "GEN.FR", "test.1")]
    ours, bare = race(
        start([NGRAMFAST, "guess", *files]), start([sys.executable, "-c", "pass"]), rounds=50
    )
    report.within("`guess` on Genesis, whole process", ours, "`python -c pass`", bare, 3)
    report.exit()


if __name__ == "__main__":
    main()
