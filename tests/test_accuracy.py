"""Next-word accuracy on blogs, news and tweets."""

import gzip
import re

import pytest

import ngramfast as nf


def baseline_lines(shared, split):
    """The text as the published baseline tokenizes it."""
    for path in sorted((shared / "data" / "hc" / split).glob("*.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                yield " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)*", line.lower().replace("’", "'")))


def test_back_off_reproduces_the_baseline(shared):
    model = nf.WordModel.train_texts(baseline_lines(shared, "train"), tokenizer="whitespace")
    result = model.evaluate_texts(baseline_lines(shared, "dev"))
    assert (result.top1, result.top3) == pytest.approx((0.1404, 0.2321), abs=0.00005)


def test_kneser_ney_reproduces_the_baseline(shared):
    model = nf.WordModel.train_texts(
        baseline_lines(shared, "train"), 4, 0, "kneser-ney", "whitespace"
    )
    result = model.evaluate_texts(baseline_lines(shared, "dev"))
    assert (result.top1, result.top3) == pytest.approx((0.1461, 0.2400), abs=0.00005)


def test_the_bundled_model(shared):
    assert nf.WordModel.english().evaluate_texts(baseline_lines(shared, "dev")).top3 >= 0.2
