"""The `ngramfast` command.

Each command is a module with a docstring (its help), `configure` and `run`. Only the one asked
for is imported, because start-up is most of the time that a small job takes.
"""

import errno
import gc
import io
import os
import sys
import warnings

from ngramfast import __version__
from ngramfast.cli.options import Parser
from ngramfast.cli.output import note

COMMANDS = {
    "detect": "identify the language of a text",
    "filter": "keep the records of a corpus by language and perplexity",
    "train-detector": "train a language detector",
    "guess": "decide which of two languages a text is in",
    "bigrams": "list or save the character bigrams of a text",
    "train": "train a word model",
    "merge": "add up the counts of word models",
    "predict": "suggest the next word",
    "score": "give the probability and perplexity of text",
    "generate": "make up sentences",
    "convert": "convert a word model to or from ARPA",
    "ngrams": "list a word model's commonest n-grams",
    "info": "describe a word model",
    "evaluate": "measure next-word accuracy on held-out text",
    "serve": "run the browser app and its JSON API",
}

# A shell reports a process that a signal ended as 128 plus the signal's number.
INTERRUPTED = 130
PIPE_CLOSED = 141


def overview() -> Parser:
    """The parser that answers when no command is named."""
    listing = "\n".join(f"  {name:16}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        "ngramfast",
        "Identify languages and model words with n-grams.\n\n"
        f"commands:\n{listing}\n\n"
        "example:\n  ngramfast train --help",
    )
    parser.add_argument("--version", action="version", version=f"ngramfast {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those above")
    return parser


def dispatch(arguments: list[str]) -> None:
    """Run the command that `arguments` name."""
    name = arguments[0] if arguments else "--help"
    if name not in COMMANDS:
        name = overview().parse_args([name]).command
    command = __import__(f"ngramfast.cli.{name.replace('-', '_')}", fromlist=["run"])
    parser = Parser(f"ngramfast {name}", command.__doc__)
    command.configure(parser)
    command.run(parser.parse_anywhere(arguments[1:]))


def main(arguments: list[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    if arguments is None:
        # The process is ours, so spare it searching the imported modules for garbage at exit.
        gc.freeze()
    if not sys.stdout:
        note("standard output is closed; send it to /dev/null instead")
        return 1
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = lambda message, *_, **__: note(str(message))
            try:
                dispatch(sys.argv[1:] if arguments is None else arguments)
            finally:
                sys.stdout.flush()
    except KeyboardInterrupt:
        note("interrupted")
        return INTERRUPTED
    except OSError as error:
        return report(error)
    except (ValueError, ModuleNotFoundError) as error:
        note(str(error))
        return 1
    return 0


def report(error: OSError) -> int:
    """Explain a failure to read or write, and return the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try once more at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return PIPE_CLOSED
    if error.errno == errno.ENOSPC and error.strerror == os.strerror(errno.ENOSPC):
        note("standard output: the disk is full; free some space or write to another disk")
    else:
        note(error.strerror or str(error))
    return 1
