"""What the plots draw, and how their files are written."""

import os
import subprocess
import sys

import matplotlib
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

import ngramfast as nf
from ngramfast import plot
from ngramfast._heatmap import heat_maps, label

matplotlib.use("agg")
PNG = b"\x89PNG"


@pytest.fixture
def ax():
    return Figure().add_subplot()


def labels(ax):
    return [tick.get_text() for tick in ax.get_yticklabels()]


def test_heat_maps_share_the_characters_that_matter_to_each_table():
    large, small = nf.BigramModel.from_text("ab" * 500 + "cc" * 9), nf.BigramModel.from_text("zzz")
    first, second = heat_maps([large, small], 3)
    assert first.characters == second.characters == "abz"
    assert first.counts == [[0, 500, 0], [499, 0, 0], [0, 0, 0]]
    assert second.shades == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]


def test_a_pair_of_marks_fills_one_cell():
    table = nf.BigramModel.from_text("ب\u064e\u0651")
    assert sum(map(sum, heat_maps([table], 9)[0].counts)) == table.total


def test_invisible_characters_have_labels():
    shown = " ".join(map(label, "é \n\t\0\xa0\u200d\u0301\ufe0f"))
    assert shown == "é ␣ ↵ ⇥ U+0000 U+00A0 U+200D ◌\u0301 U+FE0F"


def test_heat_map(ax):
    assert plot.heat_map(nf.BigramModel.from_text("abab\n"), ax=ax) is ax
    assert labels(ax) == ["↵", "␣", "a", "b"]
    assert ax.images[0].get_array().tolist() == [[0] * 4, [0, 0, 1, 0], [0, 0, 0, 2], [1, 0, 1, 0]]


def test_top_ngrams(ax, tea_model):
    model = nf.WordModel.load(tea_model)
    plot.top_ngrams(model, 2, 2, special=False, ax=ax)
    assert labels(ax) == ["the tea", "tea cools"]
    assert [bar.get_width() for bar in ax.patches] == [3, 2]
    assert ax.yaxis_inverted()


def test_coverage(ax):
    plot.coverage(nf.WordModel.train_texts(["a a a a a a b b b c"]), ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[1, 0.6], [2, 0.9], [3, 1]]
    assert [it.get_text() for it in ax.texts] == ["1 word covers 50%", "2 words cover 90%"]


def test_text_stays_text(ax, tmp_path):
    words = ["$\\nonsense{$", "a\u200bb", "m" * 500]
    plot.top_ngrams(nf.WordModel.train_texts(words, tokenizer="whitespace"), special=False, ax=ax)
    assert labels(ax) == ["$\\nonsense{$", "a[U+200B]b", "m" * 47 + "…"]
    plot.save(ax, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(PNG)


def test_other_fonts_are_tried_and_what_none_has_gets_one_warning(ax, tmp_path, monkeypatch):
    own = [it for it in font_manager.fontManager.ttflist if matplotlib.get_data_path() in it.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    # Of Matplotlib's own fonts, STIX has the circled letter and none has the Han characters.
    with pytest.warns(UserWarning, match="no installed font has 2 ") as caught:
        plot.save(plot.heat_map(nf.BigramModel.from_text("Ⓐ茶水"), ax=ax), tmp_path / "plot.png")
    assert len(caught) == 1
    assert labels(ax) == ["␣", "Ⓐ", "U+6C34", "U+8336"]


def test_nothing_to_draw(ax, tea_model):
    with pytest.raises(ValueError, match="empty"):
        plot.heat_map(nf.BigramModel.from_text(""), ax=ax)
    with pytest.raises(ValueError, match="top must be from 1 to 100"):
        plot.top_ngrams(nf.WordModel.load(tea_model), top=0, ax=ax)


def test_a_failed_drawing_leaves_the_earlier_file(ax, write, tmp_path):
    path = write("plot.svg", "earlier")
    ax.set_title("$\\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        plot.save(ax, path)
    assert [it.read_text() for it in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("arguments", "name", "start"),
    [
        ("bigrams -", "plot.PNG", PNG),
        ("ngrams tea.ngf --order 2 --top 0", "plot.svg", b"<?xml"),
        ("ngrams tea.ngf --coverage", "plot.pdf", b"%PDF"),
    ],
)
def test_commands_also_plot(cli, tea_model, tmp_path, arguments, name, start):
    wants_a_display = {**os.environ, "MPLBACKEND": "tkagg", "DISPLAY": ""}
    done = cli(*arguments.split(), "--plot", name, stdin="tea", env=wants_a_display)
    assert (done.stdout, done.stderr) == (cli(*arguments.split(), stdin="tea").stdout, "")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bigrams old.png --plot ./old.png", "also an input"),
        ("ngrams old.png --plot old.png", "also an input"),
        ("bigrams old.png -o new.png --plot ./new.png", "the same file"),
        ("bigrams old.png --plot plot.txt", "end it in one of .png"),
        ("bigrams old.png --plot missing/plot.png", "no such file or folder"),
        ("ngrams tea.ngf --order 9 --plot old.png", "n-grams of 1 to 4 words"),
    ],
)
def test_mistakes_lose_nothing(refusal, write, tea_model, tmp_path, arguments, message):
    old = write("old.png", "earlier")
    assert message in refusal(*arguments.split())
    assert (old.read_text(), set(tmp_path.iterdir())) == ("earlier", {old, tea_model})


def test_a_missing_extra_names_the_remedy(tea_model, tmp_path):
    code = "import sys, ngramfast.cli as c; sys.modules['matplotlib'] = None; sys.exit(c.main())"
    command = [sys.executable, "-c", code, "ngrams", tea_model, "--plot", tmp_path / "plot.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[plot]"' in done.stderr
