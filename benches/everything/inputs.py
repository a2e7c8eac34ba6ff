"""The texts, and the files and models made of them."""

import gzip
import json
import unicodedata
from functools import cache, cached_property
from pathlib import Path

import ngramfast as nf
from benches.harness import DATA
from benches.phrases import shuffled

SIZES = {"tiny": 1000, "usual": 10**6, "large": 10**7}
SOURCES = {
    "English": "hc/train/*.gz",
    "Russian": "langid/train/*/rus*.txt.gz",
    "Chinese": "langid/train/*/zho*.txt.gz",
    "Arabic": "langid/train/*/ara*.txt.gz",
    "Hindi": "langid/train/*/hin*.txt.gz",
    "all languages": "langid/train/*/[a-l]*.txt.gz",
}


@cache
def sample(language: str) -> bytes:
    """Real text, without what KenLM would refuse."""
    packed = (path.read_bytes() for path in sorted(DATA.glob(SOURCES[language])))
    text = unicodedata.normalize("NFC", b"".join(map(gzip.decompress, packed)).decode())
    lines = (
        " ".join(line.replace("<", " ").replace("\0", " ").split()) for line in text.split("\n")
    )
    return "\n".join(filter(None, lines)).encode()


class Text:
    """One text of one size. Its `form` is plain, gzip, one line, many files or single words."""

    def __init__(self, language: str, form: str, size: int, folder: Path) -> None:
        self.language, self.form, self.size, self.folder = language, form, size, folder
        folder.mkdir()
        self.output = folder / "output"

    def make(self, seed: int) -> str:
        data = b"".join(shuffled(sample(self.language), self.size, seed))
        return data[: self.size].decode(errors="ignore").strip()

    @cached_property
    def text(self) -> str:
        separator = {"one line": " ", "single words": "\n"}.get(self.form)
        return separator.join(self.make(0).split()) if separator else self.make(0)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def write(self, name: str, text: str) -> Path:
        path, data = self.folder / name, f"{text}\n".encode()
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(data, 6) if name.endswith(".gz") else data)
        return path

    @cached_property
    def plain(self) -> Path:
        return self.write("plain.txt", self.text)

    @cached_property
    def files(self) -> list[Path]:
        if self.form == "many files":
            parts = ("\n".join(self.lines[at : at + 20]) for at in range(0, len(self.lines), 20))
            return [self.write(f"{at}.txt", part) for at, part in enumerate(parts)]
        return [self.write("text.gz", self.text) if self.form == "gzip" else self.plain]

    def read(self) -> list[str]:
        """The text of each file, as plain Python would get it."""
        unpack = gzip.decompress if self.form == "gzip" else bytes
        return [unpack(path.read_bytes()).decode() for path in self.files]

    @cached_property
    def records(self) -> Path:
        """JSON Lines, with ten lines of text a record and all but ASCII escaped."""
        texts = ("\n".join(self.lines[at : at + 10]) for at in range(0, len(self.lines), 10))
        return self.write("text.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))

    def train(self, name: str, text: str, smoothing: str) -> Path:
        """An unpruned model of `text`, split at white space."""
        path = self.folder / name
        if not path.exists():
            nf.WordModel.train_texts([text], 4, 0, smoothing, "whitespace").save(path)  # type: ignore[arg-type]
        return path

    @cached_property
    def other(self) -> str:
        """More text of the same kind and size, for models that are then asked about `text`."""
        return self.make(1)

    @cached_property
    def contexts(self) -> list[str]:
        """The first few words of each line."""
        starts = (line.lower().split()[: 1 + at % 7] for at, line in enumerate(self.lines))
        return [" ".join(words) for words in starts if words]
