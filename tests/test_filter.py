"""The `filter` command."""

import gzip
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf
from ngramfast.cli import main

from .conftest import COMMAND
from .strategies import grain, grains, strings, threads

ENGLISH = "Thank you very much for the help that you gave me last week."
GIBBERISH = "Week last me gave you that help the for much very you thank."
FRENCH = "Où est la gare, s'il vous plaît ? Je suis très pressé ce matin."
GERMAN = "Wo ist der Bahnhof, bitte? Ich habe es heute sehr eilig."


def record(text, **fields):
    return json.dumps({**fields, "text": text}, ensure_ascii=False) + "\n"


@given(
    st.lists(st.sampled_from([ENGLISH, GIBBERISH, FRENCH, GERMAN]) | strings, max_size=12),
    grains,
    threads,
    st.data(),
)
def test_every_record_goes_to_one_output_unchanged(write, tmp_path, texts, size, cores, data):
    endings = st.sampled_from(["\n", "\r\n", "\r", " \n"])
    lines = [json.dumps({"text": text, "n": [1.50]}) + data.draw(endings) for text in texts]
    lines[-1:] = [line.strip() for line in lines[-1:]] if data.draw(st.booleans()) else lines[-1:]
    source = write("in.jsonl", data.draw(st.sampled_from(["", "\ufeff"])) + "".join(lines))
    kept, rejected = tmp_path / "kept", tmp_path / "rejected"
    options = ["--keep", "en,fra", "--min-confidence", "0.5", "--max-perplexity", "900"]
    with grain(size):
        arguments = [source, "-o", kept, "--rejected", rejected, "--threads", cores, *options]
        assert main(["filter", *map(str, arguments)]) == 0

    def passes(text):
        ((language, confidence),) = nf.Detector().rank(text, 1)
        (perplexity,) = nf.WordModel.english().perplexity_many([text])
        return language in ("en", "fr") and confidence >= 0.5 and (perplexity or 1e9) <= 900

    for path, wanted in ((kept, True), (rejected, False)):
        expected = [line for line, text in zip(lines, texts, strict=True) if passes(text) == wanted]
        assert path.read_bytes() == "".join(expected).encode()


def test_the_count_says_why(cli):
    lines = "".join(map(record, [ENGLISH, FRENCH, GIBBERISH, GERMAN])) + "\n"
    done = cli("filter", "--keep", "en", "--max-perplexity", "300", stdin=lines)
    assert done.stdout == record(ENGLISH)
    assert done.stderr == (
        "ngramfast: kept 1 of 5 records; "
        "rejected 2 in another language, 1 with too high a perplexity, 1 blank\n"
    )
    counts = json.loads(cli("filter", "--keep", "de,und", "--json", stdin=lines).stderr)
    assert (counts["records"], counts["kept"], counts["language"]) == (5, 1, 3)


def test_faulty_records_are_reported_and_rejected(cli, write, tmp_path):
    faulty = [
        '{"text": "cut',
        "[1]",
        '{"body": 1}',
        '{"text": null}',
        '{"text": "a"} x',
        "[" * 9999,
    ]
    write("in", record(ENGLISH) + "\n".join(faulty) + "\n" + record(ENGLISH))
    done = cli("filter", "in", "--keep", "en", "--rejected", "rest")
    assert done.stdout == record(ENGLISH) * 2
    assert (tmp_path / "rest").read_text().splitlines() == faulty
    assert done.stderr.replace("ngramfast: ", "").splitlines() == [
        "in:2: malformed JSON (cut short)",
        "in:3: malformed JSON (not an object)",
        'in:4: no field "text" among ["body"]',
        'in:5: the field "text" is not a string',
        "in:6: malformed JSON (not valid at byte 15)",
        "in:7: malformed JSON (not an object)",
        "kept 2 of 8 records; rejected 4 malformed, 2 without the field",
    ]


def test_the_wrong_field_is_an_error_that_keeps_the_earlier_output(cli, write):
    earlier = write("out", "earlier")
    for count in (2, 100_000):
        write("in", '{"body": "tea"}\n' * count)
        done = cli("filter", "in", "--keep", "en", "-o", "out", status=1)
        assert 'among ["body"]' in done.stderr
        assert "name its field with --field" in done.stderr.splitlines()[-1]
        assert done.stderr.count("\n") <= 3
    assert earlier.read_text() == "earlier"
    assert "kept 0 of" in cli("filter", "in", "--keep", "is", "--field", "body").stderr


def test_a_json_array_is_not_taken_for_plain_lines(cli):
    done = cli("filter", "--keep", "en", stdin=json.dumps([{"text": ENGLISH}], indent=1), status=1)
    assert (done.stdout, "turn a JSON array into one object a line" in done.stderr) == ("", True)


def test_annotation_adds_fields_and_changes_nothing_else(cli):
    model, line = nf.WordModel.english(), f' {{"id":1.10, "text":"{ENGLISH}"  }} \n'
    done = cli("filter", "--annotate", "--max-perplexity", "1e9", stdin=line)
    assert done.stdout.startswith(line[:-3])
    assert json.loads(done.stdout) == json.loads(line) | {
        "language": "en",
        "confidence": pytest.approx(nf.Detector().rank(ENGLISH)[0][1], abs=1e-3),
        "perplexity": pytest.approx(model.perplexity(ENGLISH), abs=0.01),
    }
    again = cli("filter", "--annotate", stdin=record(FRENCH, language={"old": "}"}))
    assert again.stdout.startswith('{"language": "fr", "text"')
    assert again.stdout.count("language") == 1
    assert "1 records had a language" in again.stderr
    assert cli("filter", "--annotate", stdin=FRENCH).stdout.split("\t")[::2] == ["fr", FRENCH]


def test_plain_lines_in_any_encoding_keep_their_bytes(cli, refusal, write, tmp_path):
    french = (FRENCH + "\r\n").encode("latin-1")
    write("in", b"{a brace}\n" + french + ENGLISH.encode())
    options = ["--keep", "fr", "--min-confidence", "0.5", "-o", "out"]
    assert "in:2: bytes that are not valid UTF-8" in refusal("filter", "in", *options)
    for decoding in (["--encoding", "latin-1"], ["--errors", "replace"]):
        cli("filter", "in", *options, *decoding)
        assert (tmp_path / "out").read_bytes() == french
    write("in", f"{ENGLISH}\r\n{FRENCH}\r\n".encode("utf-16"))
    assert cli("filter", "in", "--keep", "fr").stdout == FRENCH + "\n"


def test_compressed_files_and_a_last_line_without_an_ending(cli, write, tmp_path):
    write("a.gz", gzip.compress(record(ENGLISH).strip().encode()))
    cli("filter", "a.gz", "a.gz", "--keep", "en", "-o", "b.zst", "--rejected", "none.gz")
    assert (tmp_path / "b.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    assert (tmp_path / "none.gz").stat().st_size > 0
    assert gzip.decompress((tmp_path / "none.gz").read_bytes()) == b""
    cli("filter", "b.zst", "--keep", "en", "-o", "c.gz")
    assert gzip.decompress((tmp_path / "c.gz").read_bytes()).decode() == (record(ENGLISH) * 2)[:-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give --keep"),
        (["--keep", "english"], 'did you mean "en"'),
        (["--min-confidence", "65"], "from 0 to 1"),
        (["--max-perplexity", "nan"], "1 or more"),
        (["-m", "tea.ngf"], "needs --max-perplexity"),
        (["-m", "tea.ngf", "--max-perplexity", "9"], "--smoothing kneser-ney"),
        (["--keep", "en", "-o", "in"], "also an input"),
        (["--keep", "en", "--rejected", "./in"], "also an input"),
        (["-m", "tea.ngf", "--annotate", "-o", "tea.ngf"], "also an input"),
        (["--keep", "en", "-o", "x", "--rejected", "./x"], "both outputs"),
        (["--keep", "en", "--rejected", "-"], "both outputs"),
    ],
)
def test_mistakes(refusal, write, tea_model, arguments, message):
    write("in", record(ENGLISH))
    assert message in refusal("filter", "in", *arguments)


def test_redirecting_a_file_onto_itself_is_refused(refusal, write):
    path = write("in", record(ENGLISH))
    with path.open("a") as appended, path.open() as source:
        assert "also an input" in refusal("filter", "in", "--keep", "en", stdout=appended)
        command = [*COMMAND, "filter", "--keep", "fr", "-o", path]
        assert subprocess.run(command, stdin=source, capture_output=True).returncode == 1
    assert path.read_text() == record(ENGLISH)


def test_a_record_past_the_limit_is_refused(refusal, write):
    write("in.gz", gzip.compress(b"tea\n") + gzip.compress(b"a" * 2**24) * 1000)
    assert "in.gz:2: the record is longer than 256 MiB" in refusal(
        "filter", "in.gz", "--keep", "en", "-o", "out"
    )


@pytest.mark.parametrize("opening", ["[\n", "["])
def test_an_array_with_one_object_a_line_is_refused(refusal, opening):
    array = opening + record(ENGLISH).strip() + ",\n" + record(ENGLISH) + "]\n"
    assert "turn a JSON array" in refusal("filter", "--keep", "en", stdin=array)


def test_the_numbers_that_python_writes_are_read(cli):
    text = ENGLISH + ' "NaN" is \\'
    line = record(text, a=float("nan"), b=[float("inf"), -float("inf")], language="?")
    assert cli("filter", "--keep", "en", stdin=line).stdout == line
    assert cli("filter", "--text-only", stdin=line).stdout == text + "\n"
    annotated = cli("filter", "--annotate", stdin=line).stdout
    assert annotated.startswith(line.replace('"?"', '"en"')[:-2])


def test_keep_may_be_repeated(cli):
    lines = f"{ENGLISH}\n{FRENCH}\n"
    assert cli("filter", "--keep", "en", "--keep", "fr", stdin=lines + GERMAN).stdout == lines


def test_texts_for_training(cli, write, tmp_path):
    crawl = write("crawl.jsonl", record(ENGLISH, id=1) + record(FRENCH, id=2))
    done = cli("filter", crawl, "--keep", "en", "--text-only", "--rejected", "rest")
    assert done.stdout == ENGLISH + "\n"
    assert (tmp_path / "rest").read_text("utf-8") == record(FRENCH, id=2)
    assert "filter --text-only" in cli("train", crawl, "-o", "model").stderr


def test_unknown_words_are_not_taken_for_ordinary_text(cli):
    junk = f"zxq qwe rty uio\nПривет, как дела?\ndamn damn damn\n{FRENCH}\n"
    done = cli("filter", "--max-perplexity", 10_000, stdin=f"{junk}{ENGLISH}\n")
    assert (done.stdout, "<unk>" in done.stderr) == (ENGLISH + "\n", False)
    cli("train", "-", "--smoothing", "kneser-ney", "--min-count", 2, "-o", "own", stdin=junk)
    assert "trained with <unk>" in cli("filter", "-m", "own", "--annotate", stdin=junk).stderr


def test_a_first_record_that_is_cut_short_is_only_rejected(cli):
    done = cli("filter", "--keep=en", stdin='[{"text": "cut\n' + record(ENGLISH))
    assert done.stdout == record(ENGLISH)


@pytest.mark.parametrize("option", ["-o", "--rejected"])
@pytest.mark.parametrize(
    "names",
    [
        "a.txt b.txt",
        "en.txt fr.txt",
        "part-09.txt part-10.txt",
        "austen.txt Bible.txt carroll.txt",
        "crawl-1.jsonl.gz crawl-2.jsonl.gz crawl-3.jsonl.gz",
    ],
)
def test_a_pattern_after_an_output_option_costs_no_file(refusal, write, option, names):
    paths = [write(name, record(FRENCH)) for name in names.split()]
    before = paths[0].read_bytes()
    assert "name it after them" in refusal("filter", "--keep", "en", option, *names.split())
    assert paths[0].read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "b.txt -o a.txt",
        "-o clean.txt crawl.txt",
        "-o clean.txt in.txt",
        "-o clean.txt crawl-1.txt crawl-2.txt",
        "-o out.txt a.txt b.txt",
        "-o a.out b.txt c.txt",
    ],
)
def test_an_earlier_output_is_replaced(cli, write, arguments):
    words = arguments.split()
    paths = {name: write(name, f"{FRENCH}\n") for name in words if name != "-o"}
    cli("filter", "--keep", "en", *words)
    assert paths[words[words.index("-o") + 1]].read_bytes() == b""
