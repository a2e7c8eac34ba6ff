"""ARPA files as other tools write them, and the commands that score and convert."""

import gzip
import json
import re
import warnings

import pytest

import ngramfast as nf

from .strategies import grain

BASE = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-1\t<unk>\t0
-99\t<s>\t-0.30103
-0.522879\t</s>\t0
-0.39794\ttea\t-0.30103
-0.69897\tcools\t-0.30103

\\2-grams:
-0.154902\t<s> tea
-0.221849\ttea cools
-0.187087\tcools </s>

\\end\\
"""
SCORES = {
    "tea cools": -0.563838,
    "cools tea": -2.522879,
    "tea": -0.978811,
    "tea spills": -1.978811,
    "": -0.823909,
}


def edit(*changes):
    text = BASE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def higher(*sections):
    """The base file with further orders, each given as a list of lines."""
    counts = "".join(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(sections, 3))
    bodies = "".join(f"\\{n}-grams:\n{''.join(lines)}\n" for n, lines in enumerate(sections, 3))
    return edit("2=3\n", f"2=3\n{counts}", "\\end", f"{bodies}\\end")


UNIGRAMS_ONLY = re.sub(
    r"ngram 2=3\n|\t(0|-0.30103)$|\\2-grams:[^\\]*", "", BASE, flags=re.MULTILINE
)
READABLE = {
    "base": (BASE, SCORES, ""),
    "spaces": (edit("\t", " "), SCORES, ""),
    "crlf": (edit("\n", "\r\n"), SCORES, ""),
    "preamble": ("Made by a toy tool\n" * 500 + BASE, SCORES, ""),
    "bom": ("\ufeff" + BASE, SCORES, ""),
    "utf-16": (BASE.encode("utf-16"), SCORES, ""),
    "gzip": (gzip.compress(BASE.encode()), SCORES, ""),
    "padded header": (edit("ngram 1=5", "ngram  1=     5"), SCORES, ""),
    "no blank lines": (edit("\n\n", "\n")[:-1], SCORES, ""),
    "trailing spaces": (edit("\n", " \n "), SCORES, ""),
    "no zero back-offs": (edit("\t0\n", "\n"), SCORES, ""),
    "exponent": (edit("-0.39794", "-3.9794e-1"), SCORES, ""),
    "<s> at 0": (edit("-99", "0"), SCORES, ""),
    "<s> at -inf": (edit("-99", "-inf"), SCORES, ""),
    "<UNK>": (edit("<unk>", "<UNK>"), SCORES, ""),
    "both unks": (edit("1=5", "1=6", "-99", "-2\t<UNK>\t0\n-99"), SCORES, "both <unk> and <UNK>"),
    "no unk": (edit("1=5", "1=4", "-1\t<unk>\t0\n", ""), {"tea spills": -100.97881}, "-100"),
    "positive": (edit("-0.221849", "0.000001"), {"tea cools": -0.341989}, "above 0"),
    "positive back-off": (edit("tea\t-0.30103", "tea\t0.1"), {"tea": -0.577781}, ""),
    "last back-off": (edit("tea cools", "tea cools\t-0.2"), SCORES, "highest order"),
    "unigrams": (UNIGRAMS_ONLY, {"tea cools": -1.619789}, ""),
    "empty orders": (higher([], [], [], [], []), SCORES, ""),
    "no suffix": (higher(["-0.1\t<s> tea </s>\n"]), {"tea": -0.254902}, ""),
    "no context": (
        higher(["-0.1\tcools tea </s>\n"]),
        {"cools tea": -1.79897},
        "lack their context",
    ),
    "no contexts": (
        higher([], ["-0.1\tcools tea tea </s>\n"]),
        {"cools tea tea": -2.49794},
        "lack their context",
    ),
}


@pytest.fixture
def base(write):
    return write("base.arpa", BASE)


@pytest.mark.parametrize("size", [0, 5])
@pytest.mark.parametrize("name", READABLE)
def test_what_other_tools_write_is_read(write, name, size):
    content, scores, note = READABLE[name]
    with grain(size), warnings.catch_warnings(record=True, action="always") as notes:
        model = nf.WordModel.load(write("model.arpa", content))
    assert model.score_many(scores) == pytest.approx(list(scores.values()), abs=1e-5)
    assert [note in str(each.message) for each in notes] == [True] * bool(note)
    assert model.predict("")[0].word == "tea"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (edit("1=5", "1=4", "-0.522879\t</s>\t0\n", ""), "lack the sentence marker </s>"),
        (edit("2=3", "2=4"), "declares 4 2-grams, but there are 3"),
        (edit("2=3", "2=2"), "declares 2 2-grams, but there are 3"),
        (BASE[: BASE.index("-0.187087")], "cut short"),
        (
            edit("2=3", "2=4", "-0.187087", "-0.5\ttea cools\n-0.187087"),
            ":15: a duplicate .* line 14",
        ),
        (edit("\tcools\t", "\ttea\t"), ":10: a duplicate .* line 9"),
        (edit("tea cools", "tea boils"), ':14: the word "boils"'),
        (edit("-0.221849", "\n\nNaN"), ':16: expected a number, not "NaN"'),
        (edit("tea cools", "tea"), ":14: expected a log probability, 2 words"),
        (edit("2-grams", "3-grams"), r":12: expected \\2-grams:"),
        (edit("ngram 2", "ngram 3"), ":3: expected `ngram 2=COUNT`"),
        ("just text", "not an ARPA model"),
        (
            b"mmap lm http://kheafield.com/code format version 5\n\0\xff",
            "KenLM's binary format.*ARPA",
        ),
    ],
    ids=range(13),
)
def test_what_is_wrong_is_located(write, content, message):
    with pytest.raises(ValueError, match=message):
        nf.WordModel.load(write("model.arpa", content))


@pytest.mark.parametrize("name", ["copy.arpa", "copy.arpa.gz", "copy.arpa.zst", "copy.ngf"])
def test_converting_there_and_back_writes_strictly(cli, base, name):
    cli("convert", base, name)
    cli("convert", name, "-o", "back.arpa")
    written = (base.parent / "back.arpa").read_text()
    assert sorted(written.replace(".0\t", "\t").splitlines()) == sorted(BASE.splitlines())
    assert written.startswith("\\data\\\nngram 1=5\nngram 2=3\n\n\\1-grams:\n-0.522879\t</s>\t0\n")


def test_queries(base):
    model = nf.WordModel.load(base)
    assert model.perplexity("tea cools") == pytest.approx(1.541509)
    assert model.perplexity(["tea spills", " "]) == pytest.approx(4.566713)
    assert model.perplexity(["tea spills"], include_unknown=False) == pytest.approx(2.182180)
    assert model.score("tea\xa0cools") == pytest.approx(-1.823909)
    assert model.score_many(["tea"] * 2, bos=False, eos=False) == pytest.approx([-0.39794] * 2)
    assert [(it[0], *it[2:]) for it in model.word_scores("tea\0 cools")] == [
        ("tea\0", 1, True),
        ("cools", 1, False),
        ("</s>", 2, False),
    ]
    after_tea = {word: prob for word, prob, _ in model.predict("tea", special=True)}
    assert after_tea == pytest.approx({"cools": 0.6, "tea": 0.2, "</s>": 0.15, "<unk>": 0.05})
    assert [(p.word, round(p.score, 5)) for p in model.predict("")] == [
        ("tea", 0.7),
        ("cools", 0.1),
    ]
    assert nf.WordModel.load(base, tokenizer="words").score("Tea cools!") == model.score(
        "tea cools"
    )
    with pytest.raises(ValueError, match="no counts"):
        model.count("tea")


def test_the_score_command(cli, base):
    rows = [
        line.split("\t")
        for line in cli("score", "-m", base, stdin="tea cools\r\n\ntea spills").stdout.splitlines()
    ]
    assert [float(row[0]) for row in rows] == pytest.approx([-0.563838, -0.823909, -1.978811])
    assert rows[2][1:] == ["4.5667", "3", "1"]
    record = json.loads(cli("score", "-m", base, "--words", "--json", stdin="tea").stdout)
    assert record["words"] == [
        ["tea", -0.154902, 2, False],
        ["</s>", pytest.approx(-0.823909), 1, False],
    ]
    summary = json.loads(
        cli("score", "-m", base, "--summary", "--json", stdin="\ntea spills").stdout
    )
    assert [
        summary[name] for name in ("perplexity", "perplexity_known", "unknown")
    ] == pytest.approx([4.566713, 2.182180, 1])
    assert cli("generate", "-m", base, "-n", "2", "--temperature", "0").stdout == "tea cools\n" * 2
    assert "smoothing\tarpa\n" in cli("info", "-", stdin=BASE).stdout


def test_mistakes_get_one_line(refusal, base, tea_model):
    assert "--smoothing kneser-ney" in refusal("score", "-m", tea_model, stdin="tea")
    assert "--smoothing kneser-ney" in refusal("train", "-", "-o", "out.arpa", stdin="tea")
    assert "also an input" in refusal("convert", base, "-o", base)
    assert "no words" in refusal("score", "-m", base, "--summary")


def test_the_intermediate_format_of_irstlm_is_refused(write):
    with pytest.raises(ValueError, match="compile-lm"):
        nf.WordModel.load(write("model.ilm", "iARPA\n\n" + BASE))


def test_words_with_page_breaks_as_lmplz_writes_them(write):
    text = edit("1=5", "1=7", "-1\t<unk>", "-2\t\ftea\t0\n-2\ta\vb\t0\n\f\n-1\t<unk>")
    model = nf.WordModel.load(write("model.arpa", text))
    assert (model.sizes, model.score("tea")) == ([7, 3], pytest.approx(SCORES["tea"]))


def test_a_compressed_file_is_known_however_it_was_cut(write):
    packed = gzip.compress(BASE[:7].encode()) + gzip.compress(BASE[7:].encode())
    assert nf.WordModel.load(write("model", packed)).sizes == [5, 3]
