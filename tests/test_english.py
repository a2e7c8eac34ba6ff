"""The bundled English word model."""

from importlib.resources import files

import pytest

import ngramfast as nf


def test_it_works_without_training(cli):
    assert nf.predict("thank you very", k=1)[0].word == "much"
    assert cli("predict", "-k", "1", "thank you very").stdout.startswith("much\t0.")
    assert nf.WordModel.english().score("Thank you very much.") > nf.WordModel.english().score(
        "Much very you thank."
    )


def test_it_writes_capitals_where_english_does():
    assert nf.predict("what should", k=1)[0].word == "I"
    assert nf.predict("", k=1, prefix="i'")[0].word == "I'm"
    assert nf.predict("see you on", k=1, prefix="mond")[0].word == "Monday"
    assert "I" not in [p.word for p in nf.predict("what should", exclude=["I"])]


@pytest.mark.parametrize(
    "stem", ["fuck", "shit", "bitch", "nigg", "fag", "asshole", "whore", "damn"]
)
def test_it_cannot_suggest_profanity(stem):
    assert not [p.word for p in nf.predict(k=10**6) if stem in p.word.lower()]


def test_the_bundled_models_keep_to_their_sizes_and_are_whole():
    models = files("ngramfast") / "models"
    assert len((models / "english.ngf").read_bytes()) <= 10_000_000
    assert len((models / "languages.ngf").read_bytes()) <= 48_000_000
    assert nf.WordModel.load(models / "english.ngf").sizes == nf.WordModel.english().sizes
    assert nf.Detector.load(models / "languages.ngf").languages == nf.Detector().languages
    assert "CC BY-SA 4.0" in (models / "NOTICE.md").read_text("utf-8")


def test_further_spellings_add_to_its_own():
    model = nf.WordModel.english().with_spellings(["MUCH", "monday"])
    asked = [("what should", ""), ("thank you very", ""), ("see you on", "mond")]
    assert [model.predict(text, 1, start)[0].word for text, start in asked] == [
        "I",
        "MUCH",
        "monday",
    ]
