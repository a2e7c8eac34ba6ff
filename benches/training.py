"""Counting the 1- to 4-grams of the 100 MB corpus, beside Polars."""

import sys
import tempfile
from pathlib import Path

import ngramfast as nf
from benches.harness import NGRAMFAST, TOOLS, Report, Run, agree, at_least, corpus, run_anew

ROUNDS = 3


def train(model: Path, *arguments: str | Path) -> Run:
    return run_anew([NGRAMFAST, "train", *arguments, "-o", model], model)


def check_counts(tokenized: Path, timed: nf.WordModel, polars: Run) -> None:
    rows = [[int(field) for field in line.split()] for line in polars.output.splitlines()]
    rows[0][1] += 1  # Our unigrams always include <unk>.
    rows[0][2] += 1
    for prune in (0, 1):
        sizes = nf.WordModel.train(tokenized, prune=prune, tokenizer="whitespace").sizes
        agree(f"counts at prune={prune}", sizes, [row[1 + prune] for row in rows])
    pruned = [row[1 + prune] for row, prune in zip(rows, (0, 0, 1, 1), strict=True)]
    agree("counts in the timed model", timed.sizes, pruned)


def check_raw(raw: nf.WordModel, tokenized: nf.WordModel) -> None:
    """The two files hold much the same text, so common n-grams must be about as common."""
    for order in range(1, 5):
        counts = [(raw.count(it), n) for it, n in tokenized.ngrams(order, 1000, special=False)]
        alike = sum(abs(ours / theirs - 1) < 0.1 for ours, theirs in counts)
        at_least(f"common {order}-grams counted alike in raw text", alike / len(counts), 0.8)


def main() -> None:
    tokenized, report = corpus("large.train.tok"), Report()
    with tempfile.TemporaryDirectory() as folder:
        model, raw_model = Path(folder, "model.ngf"), Path(folder, "raw.ngf")
        rounds = [
            (
                run_anew([sys.executable, TOOLS / "count_with_polars.py", tokenized]),
                train(model, tokenized, "--tokenizer", "whitespace"),
                train(raw_model, corpus("large.txt")),
            )
            for _ in range(ROUNDS)
        ]
        polars, ours, raw = map(min, zip(*rounds, strict=True))
        check_counts(tokenized, nf.WordModel.load(model), polars)
        check_raw(nf.WordModel.load(raw_model), nf.WordModel.load(model))
    report.faster("`train`, tokenized, file to model", ours.seconds, "Polars", polars.seconds, 8)
    report.within("Its peak memory", ours.peak_mib, "Polars", polars.peak_mib, 1 / 3, "MiB")
    report.within("`train`, raw text", raw.seconds, "tokenized", ours.seconds, 1.5)
    report.exit()


if __name__ == "__main__":
    main()
