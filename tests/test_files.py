"""Text files as people save them, and model files that are damaged or cannot be written."""

import gzip
import os
import shutil
import unicodedata

import pytest

import ngramfast as nf

from .strategies import grain

TEXT = "Le thé refroidit.\nLa pluie tombe\0 sur l’été.\n"
DATA = TEXT.encode()


def zstd_frame(data):
    """A frame with one block stored as it is (RFC 8878)."""
    return (
        b"\x28\xb5\x2f\xfd\x20"
        + bytes([len(data)])
        + (len(data) << 3 | 1).to_bytes(3, "little")
        + data
    )


FORMS = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16-le": ("\ufeff" + TEXT).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "nfd": unicodedata.normalize("NFD", TEXT).encode(),
    "no final newline": DATA[:-1],
    "blanks": b"\n \n" + DATA.replace(b"\n", b" \t\n\n"),
    "gzip": gzip.compress(DATA),
    "gzip members": gzip.compress(DATA[:6]) + gzip.compress(DATA[6:]),
    "gzip padded": gzip.compress(DATA[:6]) + bytes(9) + gzip.compress(DATA[6:]) + bytes(40_000),
    "zstd frames": zstd_frame(DATA[:6]) + zstd_frame(DATA[6:]),
}


def contents(path, **decoding):
    model = nf.WordModel.train(path, prune=0, **decoding)
    return nf.BigramModel.from_file(path, **decoding), [model.ngrams(n, None) for n in (1, 2, 3, 4)]


@pytest.mark.parametrize("size", [0, 1, 3])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(write, form, size):
    expected = contents(write("clean", DATA))
    with grain(size):
        assert contents(write("other", FORMS[form])) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "UTF_16_BE", "utf-8-sig", "gb18030"])
def test_named_encodings(write, encoding):
    assert contents(write("other", TEXT.encode(encoding)), encoding=encoding) == contents(
        write("clean", DATA)
    )


@pytest.mark.parametrize("size", [0, 1])
@pytest.mark.parametrize("content", [b"ok\r\n\r\ncaf\xe9 opens\n", b"ok\n\ncaf\xc3"])
def test_invalid_bytes_are_located_or_replaced(write, content, size):
    path = write("bad.txt", content)
    with (
        grain(size),
        pytest.raises(ValueError, match=r"bad\.txt:3: .*--encoding.*--errors replace"),
    ):
        nf.WordModel.train(path)
    assert nf.BigramModel.from_file(path, errors="replace").count("f\ufffd") == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (gzip.compress(DATA)[:-9], "damaged or cut short"),
        (zstd_frame(DATA)[:-3], "damaged or cut short"),
        (TEXT.encode("utf-32"), "UTF-32"),
        (b"\n\\data\\\nngram 1=5\n", "an ARPA model"),
    ],
)
@pytest.mark.parametrize("read", [nf.WordModel.train, nf.BigramModel.from_file])
def test_files_that_hold_no_text(write, read, content, message):
    with pytest.raises(ValueError, match=f"input: .*{message}"):
        read(write("input", content))


def test_an_empty_file_among_others_is_named(write):
    with pytest.warns(UserWarning, match="second: the file is empty"):
        model = nf.WordModel.train(
            [write("first", "a b"), write("second", ""), write("third", "c")]
        )
    assert (model.sentences, model.count("b c")) == (2, 0)


def test_missing_files_and_folders_raise_the_usual_errors(tmp_path):
    for read in (nf.WordModel.train, nf.WordModel.load, nf.BigramModel.load):
        with pytest.raises(FileNotFoundError):
            read(tmp_path / "missing")
        with pytest.raises(IsADirectoryError):
            read(tmp_path)


def test_a_corpus_on_one_line(write):
    model = nf.WordModel.train(write("line", "tea cools " * 5_000_000))
    assert model.ngrams(4) == [
        ("tea cools tea cools", 4_999_999),
        ("cools tea cools tea", 4_999_998),
    ]
    assert model.count("<s>") == 1


def test_saving_over_an_open_model_leaves_it_usable(tea_model):
    opened = nf.WordModel.load(tea_model)
    nf.WordModel.train_texts(["the end"]).save(tea_model)
    assert opened.predict("the")[0].word == "tea"
    assert nf.WordModel.load(tea_model).predict("the")[0].word == "end"


@pytest.mark.skipif(os.name != "posix", reason="needs Unix links and modes")
def test_saving_keeps_links_and_permissions(tmp_path, tea_model):
    tea_model.chmod(0o640)
    (tmp_path / "link").symlink_to(tea_model)
    nf.WordModel.train_texts(["the end"]).save(tmp_path / "link")
    assert "end" in nf.WordModel.load(tea_model)
    assert tea_model.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("form", "named"),
    [("zip", "zip archive"), ("tar", "tar"), ("gztar", "tar"), ("bztar", "bzip2"), ("xztar", "xz")],
)
def test_an_archive_is_never_read_as_text(write, tmp_path, form, named):
    archive = shutil.make_archive(tmp_path / "all", form, tmp_path, write("a.txt", TEXT).name)
    with pytest.raises(ValueError, match=f"this is .*{named}.*unpack it"):
        nf.WordModel.train(archive, encoding="latin-1")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp932", "駅"), ("cp936", "车"), ("cp949", "역"), ("cp950", "車"), ("mac_roman", "é")],
)
def test_the_names_that_python_has_for_encodings(write, encoding, text):
    assert text in nf.WordModel.train(write("a", text.encode(encoding)), encoding=encoding)


@pytest.mark.parametrize("command", [["train"], ["bigrams"], ["convert"], ["merge"]])
def test_a_forgotten_output_name_costs_no_text(refusal, write, tea_model, command):
    first = write("GEN.FR", TEXT)
    assert "GEN.FR: this is not a model" in refusal(*command, "-o", first, tea_model)
    assert first.read_bytes() == DATA


def test_an_output_holds_what_its_name_says(cli, refusal, write, tmp_path):
    text = write("a.txt", TEXT)
    for _ in range(2):
        cli("bigrams", text, "-o", "table.txt.gz")
    assert gzip.decompress((tmp_path / "table.txt.gz").read_bytes()).startswith(b"ngramfast")
    assert "cannot be compressed" in refusal("train", text, "-o", "model.ngf.gz")
    assert ".xz files cannot be written" in refusal("filter", text, "--keep=fr", "-o", "kept.xz")
    assert "this is a folder" in refusal("train", text, "-o", "models/")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "table.txt.gz"]


def test_a_table_with_a_damaged_first_line_is_not_counted_as_text(tmp_path, write):
    nf.BigramModel.from_text(TEXT).save(tmp_path / "table")
    damaged = write("damaged", (tmp_path / "table").read_bytes().replace(b" ", "\xa0".encode(), 1))
    with pytest.raises(ValueError, match="damaged:1: the table is damaged"):
        nf.BigramModel.from_file(damaged)


def test_lz4_is_named(refusal, write):
    assert "lz4cat" in refusal("detect", write("text.lz4", b"\x04\x22\x4d\x18\x64\x40\xa7tea"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_a_line_of_megabytes(cli, write, encoding):
    line = "чай остыл " * 300_000
    path = write("long", f"{line}\r\n{line}".encode(encoding))
    assert nf.WordModel.train(path, 1, encoding=encoding).count("остыл") == 600_000
    assert cli("detect", "--lines", path, "--encoding", encoding).stdout.count("ru\t") == 2
