"""Counting the 1- to 4-grams of the 100 MB corpus, beside Polars."""

import sys
import tempfile
from pathlib import Path

import ngramfast as nf
from benches.harness import NGRAMFAST, TOOLS, Report, Run, agree, corpus, run

ROUNDS = 3


def train(model: Path, *arguments: str | Path) -> Run:
    """Time the whole command, writing a file that does not exist yet."""
    model.unlink(missing_ok=True)
    return run([NGRAMFAST, "train", *arguments, "-o", model])


def check_counts(tokenized: Path, polars: Run) -> None:
    rows = [[int(field) for field in line.split()] for line in polars.output.splitlines()]
    rows[0][1] += 1  # Our unigrams always include <unk>.
    rows[0][2] += 1
    for prune in (0, 1):
        sizes = nf.WordModel.train(tokenized, prune=prune, tokenizer="whitespace").sizes
        agree(f"counts at prune={prune}", sizes, [row[1 + prune] for row in rows])


def main() -> None:
    tokenized, report = corpus("large.train.tok"), Report()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.ngf"
        rounds = [
            (
                run([sys.executable, TOOLS / "count_with_polars.py", tokenized]),
                train(model, tokenized, "--tokenizer", "whitespace"),
                train(model, corpus("large.txt")),
            )
            for _ in range(ROUNDS)
        ]
    polars, ours, raw = map(min, zip(*rounds, strict=True))
    check_counts(tokenized, polars)
    report.faster("`train`, tokenized, file to model", ours.seconds, "Polars", polars.seconds, 8)
    report.within("Its peak memory", ours.peak_mib, "Polars", polars.peak_mib, 1 / 3, "MiB")
    report.within("`train`, raw text", raw.seconds, "tokenized", ours.seconds, 1.5)
    report.exit()


if __name__ == "__main__":
    main()
