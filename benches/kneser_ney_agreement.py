"""Compares every probability and back-off weight with lmplz's, on the 100 MB corpus."""

import tempfile
from pathlib import Path

import polars as pl

import ngramfast as nf
from benches.harness import Report, agree, corpus
from benches.kenlm_programs import PRUNED, lmplz

TOLERANCE = 1e-4


def entries(arpa: Path) -> pl.DataFrame:
    """Each n-gram's hash and numbers, in the order of the hashes."""
    lines = pl.scan_csv(
        arpa, has_header=False, separator="\0", quote_char=None, new_columns=["line"]
    )
    fields = lines.select(pl.col("line").str.split_exact("\t", 2)).unnest("line")
    table = fields.drop_nulls("field_1").select(
        ngram=pl.col("field_1").hash(),
        prob=pl.col("field_0").cast(pl.Float32),
        backoff=pl.col("field_2").cast(pl.Float32).fill_null(0),
    )
    return table.collect(engine="streaming").sort("ngram")


def main() -> None:
    report, text = Report(), corpus("large.train.tok")
    with tempfile.TemporaryDirectory() as folder:
        arpa = Path(folder) / "model.arpa"
        # At order 2 the default pruning drops nothing.
        for order, pruned in [(2, False), *((n, p) for n in range(3, 7) for p in (True, False))]:
            lmplz(text, order, pruned, arpa)
            theirs = entries(arpa)
            arpa.unlink()
            prune = list(map(int, PRUNED)) if pruned else 0
            nf.WordModel.train(text, order, prune, "kneser-ney", "whitespace").save(arpa)
            ours = entries(arpa)
            agree("n-grams", ours["ngram"].equals(theirs["ngram"]), True)
            worst = abs((ours.drop("ngram") - theirs.drop("ngram")).to_numpy()).max()
            job = f"Order {order}, {'pruned' if pruned else 'unpruned'}: {ours.height:,} n-grams"
            report.row(job, f"{worst:.1e}", "", "", f"at most {TOLERANCE}", worst <= TOLERANCE)
    report.exit()


if __name__ == "__main__":
    main()
