"""What the commands that write word models share: how counts become a model, and where it goes."""

from __future__ import annotations

import sys
from argparse import Namespace

from ngramfast import WordModel, _core
from ngramfast.cli.options import Parser, counts, positive
from ngramfast.cli.output import note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        required=True,
        metavar="MODEL",
        help="the file to write; ARPA if named .arpa or .arpa.gz",
    )
    add(
        "--prune",
        type=counts,
        default=[0, 0, 1, 1],
        metavar="N,N,...",
        help="drop n-grams seen at most N times, order by order; the last value repeats, "
        "so 0 keeps all (default: 0,0,1,1)",
    )
    add(
        "--smoothing",
        choices=["backoff", "kneser-ney"],
        default="backoff",
        help="backoff ranks by raw counts (default); kneser-ney gives probabilities",
    )
    add("--min-count", type=positive, default=1, metavar="N", help="rarer words become <unk>")
    add("--vocab-size", type=positive, metavar="N", help="all but the N commonest become <unk>")
    add(
        "--memory",
        metavar="SIZE",
        help="use at most this, as in 500M or 2G, and temporary files for the rest "
        "(default: four fifths of what is available)",
    )
    add("--temp-dir", metavar="FOLDER", help="for those files (default: $TMPDIR or /var/tmp)")
    parser.add_threads()


def options(args: Namespace) -> dict[str, Any]:
    """Those options, as keyword arguments."""
    names = ["prune", "smoothing", "min_count", "vocab_size", "memory", "temp_dir", "threads"]
    return {name: getattr(args, name) for name in names} | {"progress": True}


def check_output(args: Namespace, inputs: list[str]) -> None:
    """Fail now if the model could not be saved later."""
    if _core.is_arpa_name(args.output) and args.smoothing == "backoff":
        raise ValueError("an ARPA file holds probabilities; add --smoothing kneser-ney")
    check_target(args.output, inputs)


def check_target(output: str, inputs: list[str]) -> None:
    """Fail now if no word model could be saved as `output`."""
    _core.check_model_output(output, inputs, mapped=not _core.is_arpa_name(output))


def save(model: WordModel, args: Namespace) -> None:
    model.save(args.output, threads=args.threads, progress=True)
    if sys.stderr.isatty():
        made = f"a {model.smoothing} model of {sum(model.sizes):,} n-grams"
        note(f"{model.tokens:,} words gave {made}, saved as {args.output}")
    note_tokenizer(model, args.output)


def note_tokenizer(model: WordModel, output: str) -> None:
    """Tell someone at a terminal what an ARPA file does not record."""
    if sys.stderr.isatty() and _core.is_arpa_name(output) and model.tokenizer != "whitespace":
        note(f"ARPA records no tokenizer, so query this file with --tokenizer {model.tokenizer}")
