"""Train a word model on text files: plain, gzip or zstd.

examples:
  ngramfast train tokens.txt --tokenizer whitespace --smoothing kneser-ney -o english.arpa
  ngramfast train blogs.txt.gz news.txt.gz -o english.ngf --memory 2G
"""

from __future__ import annotations

from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext

from ngramfast import WordModel
from ngramfast.cli import estimation
from ngramfast.cli.options import TOKENIZERS, Parser, note_records, positive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", metavar="CORPUS", help="text files, or -")
    add("--order", type=positive, default=4, metavar="N", help="longest n-gram (default: 4)")
    add(
        "--tokenizer",
        choices=TOKENIZERS,
        default="words",
        help="words for raw text (default), whitespace for tokenized text, or single chars",
    )
    add(
        "--paragraphs",
        action="store_true",
        help="for hard-wrapped text: only a blank line, not every line end, closes a sentence",
    )
    estimation.add_options(parser)
    add("--scheduler", metavar="ADDRESS", help="count on this Dask cluster; needs the dask extra")
    parser.add_decoding()


def run(args: Namespace) -> None:
    estimation.check_output(args, args.corpus)
    note_records(args.corpus)
    with connect(args.scheduler) as client:
        model = WordModel.train(
            args.corpus,
            args.order,
            tokenizer=args.tokenizer,
            paragraphs=args.paragraphs,
            encoding=args.encoding,
            errors=args.errors,
            client=client,
            **estimation.options(args),
        )
    estimation.save(model, args)


def connect(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    from ngramfast._cluster import connect

    return connect(scheduler)
