"""Build the bundled language detector from a folder of training data.

    python scripts/build_detector.py DATA

DATA has a folder for each source, of files such as fra.txt.gz or fra.tsv.gz.
Needs the `models` extra. python/ngramfast/models/NOTICE.md credits the data.
"""

import argparse
import gzip
import random
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import iso639
from language_data.population_data import LANGUAGE_WRITING_POPULATION

import ngramfast as nf

MODEL = Path(__file__).resolve().parents[1] / "python" / "ngramfast" / "models" / "languages.ngf"

# These are not told from a larger neighbour, or take too much of its text.
LEFT_OUT = {"aeb", "apc", "awa", "azb", "dyu", "prs", "yue"}
# One merged list serves three languages.
SHARED_LISTS = {"hbs": ["bos", "hrv", "srp_Latn"]}
# Sources whose counts are not those of running text count for less.
WEIGHTS = {"fineweb2-wordlists": 0.3, "gatitos": 0.3, "tesseract": 0.7, "wordfreq": 2.0}
# These are often typed without their marks, and are then a spelling of their own.
TYPED_BARE = ["vie", "yor"]
# The population figures file these under other codes.
POPULATION_CODES = {"tgl": "fil", "twi": "ak"}

KEYBOARDS = [
    ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
    ["йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"],
]


def junk(rows: list[str], rng: random.Random) -> Iterator[str]:
    """Words in no language: random letters, drumming on the home row, runs of keys, repeats."""
    for _ in range(20_000):
        length, row = rng.randint(3, 12), rng.choice([*rows, rows[1]])
        yield "".join(rng.choices("".join(rows), k=length))
        yield "".join(rng.choices(rows[1], k=length))
        run = ""
        while len(run) < length:
            start = rng.choice([0, rng.randrange(len(row) - 2)])
            run += row[start : start + rng.randint(3, 10)][:: rng.choice([1, 1, 1, -1])]
            row = rng.choice([row, row, *rows])
        yield run
        start = rng.randrange(len(row) - 2)
        keys = rng.sample(row[start : start + 3], rng.randint(1, 3))
        yield ("".join(keys) * 12)[: max(length, 5)]


def without_marks(path: Path) -> str:
    text = unicodedata.normalize("NFD", gzip.decompress(path.read_bytes()).decode().lower())
    return re.sub("[\u0300-\u036f]", "", text).replace("đ", "d")


def priors(files: dict[Path, Path]) -> dict[str, float]:
    """How widely each language is written: by its writers, and by the text found in it."""
    found: Counter[str] = Counter()
    for name, path in files.items():
        found[name.name[:3]] += path.stat().st_size

    def writers(label: str) -> float:
        code = POPULATION_CODES.get(label, iso639.Language.from_part3(label).part1 or label)
        return float(LANGUAGE_WRITING_POPULATION.get(code, 0) + 1e6)

    # wordfreq covers the languages that have several large, independent bodies of text.
    online = {name.name[:3] for name in files if name.parent.name == "wordfreq"}
    return {
        label: writers(label) ** 0.3 * min(size, 800_000) ** 2 * (2 if label in online else 1)
        for label, size in found.items()
    }


def train(data: Path, left_out: Collection[str] = ()) -> nf.Detector:
    """Train on `data`, without the languages in `left_out`."""
    files = {}
    for path in sorted(data.resolve().glob("*/*.gz")):
        label, extensions = path.name.split(".", 1)
        for each in SHARED_LISTS.get(label, [label]):
            if each[:3] not in LEFT_OUT and each[:3] not in left_out:
                files[Path(path.parent.name, f"{each}.{extensions}")] = path
    expected = priors(files)
    expected["und"] = max(expected.values()) * 0.02

    with tempfile.TemporaryDirectory() as temporary:
        folder, rng = Path(temporary), random.Random(0)
        for name, path in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(path)
            if (label := name.name[:3]) in TYPED_BARE:
                bare = name.with_name(f"{label}_Bare{name.suffixes[0]}")
                (folder / bare).write_text(without_marks(path), "utf-8")
                expected[f"{label}_Bare"] = expected[label] / 5
        words = [word for rows in KEYBOARDS for word in junk(rows, rng)]
        (folder / "und.txt").write_text("\n".join(words), "utf-8")
        return nf.Detector.train(folder, priors=expected, weights=WEIGHTS, progress=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=MODEL)
    args = parser.parse_args()
    train(args.data).save(args.output)
