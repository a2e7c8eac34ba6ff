"""The interactive prompt of `predict`."""

import contextlib
import sys
from collections.abc import Callable

from ngramfast import Prediction
from ngramfast.cli.output import note

Suggest = Callable[[str, str], list[Prediction]]


def converse(opening: str, suggest: Suggest, answer: Callable[[list[str]], None]) -> None:
    """Answer `opening`, if any, and then each line typed, until Ctrl-D or Ctrl-C."""
    with contextlib.suppress(ImportError):  # Windows has no readline.
        complete_with_tab(suggest)
    note("Enter suggests the next word, Tab completes this one, and Ctrl-D ends")
    if opening:
        answer([opening])
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            answer([input("> ")])
    print(file=sys.stderr)


def complete_with_tab(suggest: Suggest) -> None:
    import readline

    def complete(prefix: str, index: int) -> str | None:
        words = suggest(readline.get_line_buffer()[: readline.get_begidx()], prefix)
        return words[index].word + " " if index < len(words) else None

    readline.set_completer(complete)
    readline.set_completer_delims(" \t")
    if "libedit" in (readline.__doc__ or ""):
        readline.parse_and_bind("bind ^I rl_complete")
    else:
        readline.parse_and_bind("tab: complete")
        readline.parse_and_bind("set show-all-if-ambiguous on")
