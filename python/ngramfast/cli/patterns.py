"""Tells `-o *.txt`, which a shell turns into an output and its inputs, from a command run again."""

from os.path import commonprefix
from pathlib import Path

# Names that share fewer letters than this share them by chance.
TELLING = 3


def is_first_match(first: str, others: list[str]) -> bool:
    """Whether one pattern may well have given `first`, a file with content, and then `others`."""
    paths = [Path(it) for it in [first, *others]]
    if len({(it.parent, it.suffix) for it in paths}) > 1 or not paths[0].is_file():
        return False
    name, *names = (it.name.partition(".")[0].casefold() for it in paths)
    # Inputs such as crawl-1 and crawl-2 stand apart from an output named clean.
    shared = commonprefix(names).rstrip("0123456789")  # noqa: RUF071
    by_chance = len(shared) < TELLING and (len(names) > 1 or len(name) == len(names[0]))
    is_first = first < others[0] or name < names[0]
    return is_first and (name.startswith(shared) or by_chance) and paths[0].stat().st_size > 0
