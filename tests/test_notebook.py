"""The HTML that notebooks show."""

from xml.etree import ElementTree

import pytest

import ngramfast as nf
from ngramfast._notebook import html

from .conftest import ROOT


def facts(obj):
    """The rows of the display, which must be small and well formed."""
    markup = html(obj)
    assert len(markup) < 20_000
    root = ElementTree.fromstring(markup)
    assert root[0].text == type(obj).__name__
    assert {it.tag for it in root.iter()} <= {"div", "b", "i", "table", "tr", "th", "td"}
    return {name.text: value.text for name, value in root.iter("tr")}


def test_a_table():
    table = nf.BigramModel.from_text("<b><b>&\0")
    assert facts(table)["commonest"].startswith("<b 2 · b> 2 · ␣< 1 · & U+0000 1")
    assert table._repr_html_() == html(table)
    assert html(table).count('<i title="2"') == 2
    assert facts(nf.BigramModel.load(ROOT / "examples" / "french.bigrams"))["distinct"] == "973"
    assert facts(nf.BigramModel.from_text("")) == {"bigrams": "0", "distinct": "0"}


def test_a_guess(write):
    guess = nf.guess(write("one", "a<"), write("two", "ab"), write("test", "a<"))
    assert guess._repr_html_() == html(guess)
    assert facts(guess) == {
        "verdict": "Guess LANGUAGE1",
        "log probability in LANGUAGE1": "0.000",
        "log probability in LANGUAGE2": "-∞",
        "unseen in LANGUAGE2": "a< · <↵",
    }


def test_word_models(tea_model, tmp_path):
    shown = facts(nf.WordModel.load(tea_model))
    assert shown["trained on"] == "14 tokens in 4 sentences"
    assert shown["sentence starters"].startswith("the · a · ")
    (tmp_path / "small.arpa").write_text(
        "\\data\\\nngram 1=4\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 <unk>\n-1 <script>\n\\end\\\n"
    )
    shown = facts(nf.WordModel.load(tmp_path / "small.arpa"))
    assert (shown["sentence starters"], "trained on" in shown) == ("<script>", False)


def test_a_detector():
    assert facts(nf.Detector(["fr", "en"]))["codes"] == "en · fr"
    assert facts(nf.Detector())["codes"].endswith(" · …")


def test_predictions():
    assert facts(nf.Prediction("<i>", 1200, 2)) == {"word": "<i>", "count": "1,200", "order": "2"}
    assert facts(nf.Prediction("<" * 99_999, 0.25, 1))["probability"] == "0.25"


def test_measurements():
    model = nf.WordModel.english()
    evaluation, measurement = model.evaluate_texts(["I zxqy"]), model.measure("I zxqy")
    assert (facts(evaluation)["top-1"], facts(evaluation)["words"]) == ("50.00%", "2")
    assert facts(measurement)["perplexity"] == f"{measurement.perplexity:,.2f}"
    assert (facts(measurement)["tokens"], facts(measurement)["unknown"]) == ("3", "1")


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="no notebook display for str"):
        html("text")
