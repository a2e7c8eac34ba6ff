"""Files written in each released format still open and give the same answers."""

import pytest

import ngramfast as nf

from .conftest import ROOT


def test_a_word_model_of_version_1():
    model = nf.WordModel.load(ROOT / "tests" / "fixtures" / "words-1.ngf")
    assert (model.sizes, model.count("thanks for the")) == ([28, 46, 16, 8], 6)
    assert model.predict("see you at the", k=1)[0].word == "station"
    assert model.score("Thanks for the tea.") == pytest.approx(-2.3452775, abs=1e-5)
