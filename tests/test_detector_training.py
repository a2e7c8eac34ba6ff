"""Training a detector, on small folders and on Genesis."""

import gzip
import shutil
from statistics import fmean

import pytest

import ngramfast as nf

from .conftest import ROOT


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "languages"
    folder.mkdir()
    shutil.copy(ROOT / "examples" / "english.txt", folder / "en.txt")
    shutil.copy(ROOT / "examples" / "french.txt", folder / "fra.txt")
    return folder


def test_labels_lists_subfolders_and_scripts(folder):
    (folder / "lists").mkdir()
    (folder / "lists" / "srp.tsv.gz").write_bytes(gzip.compress("хлеб\t9\nмлеко\t3\n".encode()))
    (folder / "lists" / "srp_Latn.tsv").write_text('"hleb"\t"9"\r\n\nmleko 3')
    (folder / "elvish.txt").write_text("elen síla lúmenn omentielvo", "utf-8")
    (folder / "README.txt").write_text("not a language")
    (folder / "._en.txt").write_bytes(b"\xff")
    detector = nf.Detector.train(folder)
    assert detector.languages == ["elvish", "en", "fr", "sr"]
    texts = ["the mornings", "les rivières", "ХЛЕБ", "mlek", "Elen", "日本"]
    assert detector.detect_many(texts) == ["en", "fr", "sr", "sr", "elvish", "und"]


def test_priors_and_weights_settle_shared_words(tmp_path):
    for name, text in {
        "x/a.txt": "one",
        "y/a.txt": "two",
        "x/b.txt": "two",
        "y/b.txt": "one",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text} " * 50)
    assert [nf.Detector.train(tmp_path, priors={label: 5}).detect("one") for label in "ab"] == [
        "a",
        "b",
    ]
    assert [nf.Detector.train(tmp_path, weights={name: 5}).detect("one") for name in "xy"] == [
        "a",
        "b",
    ]


def test_the_command_writes_the_same_file_on_any_threads(cli, folder, tmp_path):
    for threads in "13":
        cli("train-detector", folder, "-o", threads, "--threads", threads, "--priors", "en=2")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    assert cli("detect", "-m", "1", "--text", "le pain et le vin").stdout.startswith("fr\t")
    assert nf.Detector.load(tmp_path / "1", languages=["en"]).detect("le pain") == "en"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("de.txt", b"123", r"de\.txt: the file is empty or has no words"),
        ("de.tsv", b"und\t5\nnur Text", r"de\.tsv:2: expected a word, a tab and a count"),
        ("de.txt", b"sch\xf6n", r"de\.txt:1: .*--encoding"),
    ],
)
def test_bad_training_files(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        nf.Detector.train(folder)


def test_mistakes_get_one_line(refusal, folder, tea_model):
    assert "no training files" in refusal("train-detector", ROOT / "docs", "-o", "out")
    assert "not a folder" in refusal("train-detector", folder / "en.txt", "-o", "out")
    assert "also an input" in refusal("train-detector", folder, "-o", folder / "en.txt")
    assert '"de", which is not' in refusal(
        "train-detector", folder, "-o", "out", "--priors", "de=2"
    )
    assert "another kind of model" in refusal("detect", "-m", tea_model, "--text", "tea")
    assert 'did you mean "en"' in refusal("detect", "--languages", "enn", "--text", "tea")


def test_genesis_alone_tells_modern_english_from_french(shared, tmp_path):
    genesis = shared / "data" / "genesis"
    shutil.copy(genesis / "GEN.EN", tmp_path / "en.txt")
    shutil.copy(genesis / "GEN.FR", tmp_path / "fr.txt")
    detector = nf.Detector.train(tmp_path)
    rows = [
        line.split("\t")
        for line in (genesis / "short-sentences.tsv").read_text("utf-8").splitlines()
    ]
    right = [
        detector.detect(text) == label.lower() for label, text in rows if label in ("EN", "FR")
    ]
    assert len(right) == 2000
    assert fmean(right) >= 0.99


@pytest.mark.parametrize(
    "names",
    [
        ["en/train.txt", "fr/train.txt"],
        ["english/a.txt", "french/a.txt"],
        ["GEN.EN.txt", "GEN.FR.txt"],
    ],
)
def test_languages_elsewhere_in_the_path_are_refused(folder, names):
    for old, new in zip(["en.txt", "fra.txt"], names, strict=True):
        (folder / new).parent.mkdir(exist_ok=True)
        (folder / old).rename(folder / new)
    with pytest.raises(ValueError, match="begin each file's name with its language"):
        nf.Detector.train(folder)


def test_skipped_files_are_named_and_any_subfolder_takes_a_weight(folder):
    (folder / "news" / "2020").mkdir(parents=True)
    (folder / "news" / "2020" / "en.txt").write_text("Good morning")
    (folder / "de.text").write_text("Guten Morgen")
    with pytest.warns(UserWarning, match=r"de\.text: skipped"):
        assert nf.Detector.train(folder, weights={"news": 2}).languages == ["en", "fr"]


def test_labels_inside_folders_named_like_languages(folder):
    for old, new in (("en.txt", "en/en-GB.txt"), ("fra.txt", "fr/fr-CA.txt")):
        (folder / new).parent.mkdir()
        (folder / old).rename(folder / new)
    assert nf.Detector.train(folder).languages == ["en-GB", "fr-CA"]
    for name in ("en/1.txt", "fr/2.txt"):
        (folder / name).write_text("tea")
    with pytest.warns(UserWarning, match='"1" is a label, and its folder is not'):
        nf.Detector.train(folder)
