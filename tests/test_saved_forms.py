"""A text gives the same result from every command, however it was saved."""

import gzip
import json
import os
import unicodedata
from pathlib import Path

import pytest

import ngramfast as nf
from ngramfast.cli import main

TEXT = "Où est le thé brûlant ?\nÀ côté de la fenêtre, déjà froid.\nLe thé est prêt.\n"
FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "NFD": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no final newline": lambda text: text[:-1].encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t \n").encode(),
    "gzip members": lambda text: (
        gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode())
    ),
}
NAMES = [
    "with space",
    "thé 茶",
    "it's [1]*",
    *(["line\nbreak", "\udce9"] if os.name == "posix" else []),
]

# Each reads the file `{}`, and prints its result or writes it to `out`.
COMMANDS = {
    "detect {}": TEXT,
    "detect --lines {}": TEXT,
    "guess {} clean clean --explain": TEXT,
    "guess clean clean {} --explain --smoothing add-one": TEXT,
    "bigrams {}": TEXT,
    "train {} -o out": TEXT,
    "train {} --tokenizer chars --paragraphs --smoothing kneser-ney -o out": TEXT,
    "train-detector folder -o out": TEXT,
    "score -m model --words {}": TEXT,
    "evaluate -m model {}": TEXT,
    "filter {} --keep fr -m model --max-perplexity 50 --annotate": TEXT,
    "filter {} --keep fr --annotate": "".join(
        json.dumps({"text": line}, ensure_ascii=False) + "\n" for line in TEXT.splitlines()
    ),
    "convert {} -o out": "model.arpa",
    "bigrams {} --json": "table",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capfd, write):
    monkeypatch.chdir(tmp_path)
    write("clean", TEXT)
    with pytest.warns(UserWarning, match="discounts"):
        model = nf.WordModel.train("clean", smoothing="kneser-ney")
    model.save("model")
    model.save("model.arpa")
    nf.BigramModel.from_file("clean").save("table")
    Path("folder").mkdir()

    def run(command, name, content):
        write(name, content)
        write("folder/fr.txt", content)
        output = Path("out")
        output.unlink(missing_ok=True)
        assert main([word.replace("{}", name) for word in command.split()]) == 0
        # `filter` passes its records on as they were saved.
        printed = unicodedata.normalize("NFC", capfd.readouterr().out)
        lines = [it.strip() for it in printed.splitlines()]
        return lines, command.endswith("out") and output.read_bytes()

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_every_form_and_name(run, command):
    source = COMMANDS[command]
    text = source if "\n" in source else Path(source).read_text("utf-8")
    expected = run(command, "input", text)
    assert any(expected)
    for form, save in FORMS.items():
        # The words of an ARPA file are taken as they are spelled.
        if not (form == "NFD" and "convert" in command):
            assert run(command, "input", save(text)) == expected, form
    for name in NAMES:
        assert run(command, name, text) == expected, name


@pytest.mark.parametrize(
    "command",
    [
        "detect --text éléphant --json",
        "score -m model --words clean",
        "filter clean --keep fr --annotate",
        "bigrams clean",
        "ngrams model",
        "generate -m model déjà",
        "predict -m model --prefix brû",
    ],
)
def test_an_ascii_locale(run, cli, command):
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert cli(*command.split(), env=ascii_locale).stdout == cli(*command.split()).stdout != ""
