"""The argument parser, and the options that several commands share."""

from __future__ import annotations

import argparse
import os

from ngramfast import WordModel
from ngramfast._core import is_arpa_name, is_json_name
from ngramfast.cli.output import note

TYPE_CHECKING = False  # Importing `typing` would add a fifth to the start-up time.
if TYPE_CHECKING:
    from typing import NoReturn

TOKENIZERS = ["words", "whitespace", "chars"]


class Parser(argparse.ArgumentParser):
    """A parser whose errors take one line."""

    def __init__(self, prog: str, description: str | None) -> None:
        super().__init__(
            prog=prog,
            description=description,
            allow_abbrev=False,
            # A fixed width spares importing `shutil`.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=88),
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`\n")

    def parse_anywhere(self, arguments: list[str]) -> argparse.Namespace:
        """Parse `arguments`, in which options may stand between file names."""
        parsed, left_over = self.parse_known_args(arguments)
        parsed = self.parse_intermixed_args(arguments) if left_over else parsed
        parsed.arguments = arguments
        return parsed

    def add_decoding(self) -> None:
        self.add_argument(
            "--encoding",
            default="utf-8",
            help="encoding of text files without a byte-order mark (default: utf-8)",
        )
        self.add_argument(
            "--errors",
            choices=["strict", "replace"],
            default="strict",
            help="stop at bytes that are not valid in the encoding (default), or replace them",
        )

    def add_threads(self) -> None:
        self.add_argument(
            "--threads", type=positive, metavar="N", help="threads to use (default: all cores)"
        )

    def add_word_model(self) -> None:
        self.add_argument(
            "-m",
            "--model",
            metavar="MODEL",
            help="a word model or an ARPA file (default: the bundled English model)",
        )
        self.add_query_tokenizer()

    def add_query_tokenizer(self) -> None:
        self.add_argument(
            "--tokenizer",
            choices=TOKENIZERS,
            help="how queries are split (default: as in training; whitespace for ARPA)",
        )

    def add_names(self, option: str, metavar: str, help: str) -> None:
        """An option that takes names, separated by commas, and may be repeated."""
        self.add_argument(option, action="extend", type=names, metavar=metavar, help=help)

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="write JSON Lines")


def word_model(args: argparse.Namespace) -> WordModel:
    """The model that the options of `add_word_model` name."""
    if args.model is None and args.tokenizer is not None:
        raise ValueError("--tokenizer needs a model of your own; name it with -m")
    if args.model is None:
        return WordModel.english()
    return WordModel.load(args.model, args.tokenizer, progress=True)


def scoring_model(args: argparse.Namespace) -> WordModel:
    """The same, which must have probabilities."""
    model = word_model(args)
    try:
        model.score("")
    except ValueError as error:
        raise ValueError(f"{args.model}: {error}") from None
    return model


def typed_words(words: list[str], args: argparse.Namespace) -> str:
    """The text of several arguments, unless one is a model that lacks its -m."""
    for word in words if args.model is None else []:
        if (word.endswith(".ngf") or is_arpa_name(word)) and os.access(word, os.F_OK):
            raise ValueError(f"{word}: this would be read as words; name a model with -m {word}")
    return " ".join(words)


def note_records(files: list[str]) -> None:
    """Say so if a file of records is about to be read as plain text."""
    if name := next(filter(is_json_name, files), None):
        note(f"{name}: its JSON is read as text; `ngramfast filter --text-only` gives the texts")


def count(value: str) -> int:
    """A whole number from 0 up."""
    if not value.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {value!r}")
    return int(value)


def positive(value: str) -> int:
    """A whole number from 1 up."""
    if not value.strip().isdecimal() or int(value) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {value!r}")
    return int(value)


def counts(value: str) -> list[int]:
    """Whole numbers, separated by commas or spaces."""
    return [count(part) for part in value.replace(",", " ").split() or [value]]


def names(value: str) -> list[str]:
    """Names, separated by commas."""
    return [name.strip() for name in text(value).split(",") if name.strip()]


def text(value: str) -> str:
    """Text typed as an argument. In an ASCII locale its UTF-8 bytes arrive undecoded."""
    return value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
