"""What each command prints, and how it refuses bad input."""

import json

import pytest

from ngramfast.cli import COMMANDS

from .conftest import ROOT

TABLES = [ROOT / "examples" / "english.bigrams", ROOT / "examples" / "french.bigrams"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(cli, command):
    assert f"\n  ngramfast {command} " in cli(command, "--help").stdout
    assert f"\n  {command} " in cli().stdout


def test_guess_prints_only_the_verdict(cli):
    done = cli("guess", *TABLES, "-", stdin="the house of the father")
    assert (done.stdout, done.stderr) == ("Guess LANGUAGE1\n", "")


def test_undecided_names_the_unseen_bigrams(cli):
    done = cli("guess", *TABLES, "-", stdin="\nla @ la\n")
    assert done.stdout == "UNDECIDED\n"
    assert '" @" (line 2)' in done.stderr
    assert "--smoothing" in done.stderr


def test_explain(cli):
    lines = cli("guess", *TABLES, "-", "--explain", stdin="the père").stdout.splitlines()
    assert lines[1] == "logprob\tLANGUAGE1\t-inf"
    assert lines[3].startswith('favours\tLANGUAGE1\t"th"\tby ')
    assert 'unseen\tLANGUAGE1\t"pè"\tline 1' in lines
    record = json.loads(cli("guess", *TABLES, "-", "--explain", "--json", stdin="père").stdout)
    assert (record["logprob1"], record["unseen1"][0]) == (None, ["pè", 1])


def test_bigrams_prints_what_it_would_save(cli, tmp_path):
    cli("bigrams", "-", "-o", "table", stdin="aa")
    expected = (
        'ngramfast bigram table 1\ntotal\t3\nchecksum\tba75937b\n" a"\t1\n"a\\n"\t1\n"aa"\t1\n'
    )
    assert cli("bigrams", "table").stdout == (tmp_path / "table").read_text() == expected
    assert cli("bigrams", "table", "--json").stdout.startswith('{"bigram": " a", "count": 1}\n')


def test_train_then_ask(cli, write):
    write("more.txt", "Thé vert.")
    assert not cli(
        "train", "-", "-o", "m", "more.txt", "--prune", "0", stdin="Thé noir, thé vert"
    ).stderr
    assert cli("predict", "-m", "m", "-k", "2", "thé").stdout == "vert\t2\t2\nnoir\t1\t2\n"
    assert cli("predict", "-m", "m", "thé", "--exclude", "vert,thé").stdout == "noir\t1\t2\n"
    record = json.loads(cli("predict", "-m", "m", "--prefix", "t", "--json").stdout)
    assert record == {"word": "thé", "score": 2, "order": 2}
    assert (
        cli("ngrams", "m", "--order", "2", "--top", "1", "--words-only").stdout == "thé vert\t2\n"
    )
    assert cli("ngrams", "m", "--coverage").stdout.startswith("1\t0.5\n")
    assert "tokens\t6\n" in cli("info", "m").stdout
    assert json.loads(cli("info", "m", "--json").stdout)["prune"] == [0, 0, 0, 0]
    report = cli("evaluate", "-m", "m", "-", stdin="thé noir").stdout
    assert report.startswith("top-1\t50.00%\ntop-3\t100.00%\nkeystrokes saved\t77.78%\n")


@pytest.mark.parametrize("mode", ["-", "--interactive"])
def test_predict_answers_every_line(cli, tea_model, mode):
    done = cli("predict", "-m", tea_model, "-k", "2", mode, stdin="the tea\n\na")
    assert done.stdout == "cools\tspills\nthe\ta\ncup\ttea\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing -o out", "missing: no such file"),
        ("train empty -o out", "empty: the file is empty"),
        ("train . -o out", ".: this is a folder"),
        ("train latin -o out", "latin:1: bytes that are not valid UTF-8"),
        ("train latin --encoding klingon -o out", 'unknown encoding "klingon"'),
        ("train tea.ngf -o out", "tea.ngf: this is an ngramfast model, not a text"),
        ("train text -o ./text", "./text: this is also an input"),
        ("train text -o .", ".: this is a folder"),
        ("train text -o missing/out", "missing/out: no such file or folder"),
        ("train text -o out --order 33", "order must be from 1 to 32"),
        ("bigrams text -o text", "text: this is also an input"),
        ("guess text text empty", "empty: the file is empty"),
        ("guess text tea.ngf text", "tea.ngf: this is an ngramfast model"),
        ("guess - text -", "standard input (-) can be read only once"),
        ("predict -m text", "text: this is damaged or not a model"),
        ("info cut.ngf", "cut.ngf: the model is damaged"),
        ("ngrams tea.ngf --order 5", "n-grams of 1 to 4 words"),
        ("evaluate -m tea.ngf empty", "empty: the file is empty"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(
    refusal, write, tmp_path, tea_model, arguments, message
):
    files = {"text": b"tea", "empty": b"", "latin": b"caf\xe9", "out": b"earlier"}
    files["cut.ngf"] = tea_model.read_bytes()[:-1]
    for name, content in files.items():
        write(name, content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in refusal(*arguments.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "arguments", ["nonsense", "train", "predict -m m -k -1", "train a -o b --prune x"]
)
def test_bad_options_get_one_line(refusal, arguments):
    assert "--help" in refusal(*arguments.split(), status=2)


def test_slips_of_the_hand_are_named(refusal, tea_model):
    for command in ("predict", "generate"):
        assert "name a model with -m" in refusal(command, tea_model, "the tea")
    assert "or use --text" in refusal("detect", "Bonjour tout le monde")
    assert "tea.ngf: a backoff model" in refusal("score", "-m", tea_model, stdin="tea")
    assert "a=10,b=2" in refusal("train-detector", ".", "-o", "m", "--priors", "en:2", status=2)


def test_the_lines_of_a_text_are_those_of_a_file(cli):
    text = "Guten Morgen\rBuenos días\r\n\n"
    answers = cli("detect", "--lines", "--text", text).stdout
    assert (answers.count("\n"), answers) == (3, cli("detect", "--lines", stdin=text).stdout)


def test_info_shows_which_words_were_dropped(cli):
    cli("train", "-", "--min-count", 2, "--vocab-size", 9, "-o", "model", stdin="a a b")
    assert "min_count\t2\nvocab_size\t9\n" in cli("info", "model").stdout
