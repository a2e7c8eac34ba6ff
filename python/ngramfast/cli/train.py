"""Train a word model on text files: plain, gzip or zstd.

example:
  ngramfast train blogs.txt.gz news.txt.gz -o english.ngf
"""

import sys
from argparse import Namespace

from ngramfast import WordModel
from ngramfast._core import check_output
from ngramfast.cli.options import Parser, counts, positive
from ngramfast.cli.output import note


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", metavar="CORPUS", help="text files, or -")
    add("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    add("--order", type=positive, default=4, metavar="N", help="longest n-gram (default: 4)")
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
        choices=["backoff"],
        default="backoff",
        help="how words are ranked (default: backoff, by raw counts)",
    )
    add(
        "--tokenizer",
        choices=["words", "whitespace", "chars"],
        default="words",
        help="words for raw text (default), whitespace for tokenized text, or single chars",
    )
    add(
        "--paragraphs",
        action="store_true",
        help="for hard-wrapped text: only a blank line, not every line end, closes a sentence",
    )
    add("--min-count", type=positive, default=1, metavar="N", help="rarer words become <unk>")
    add("--vocab-size", type=positive, metavar="N", help="all but the N commonest become <unk>")
    parser.add_decoding()
    parser.add_threads()


def run(args: Namespace) -> None:
    check_output(args.output, args.corpus)
    model = WordModel.train(
        args.corpus,
        args.order,
        args.prune,
        args.smoothing,
        args.tokenizer,
        paragraphs=args.paragraphs,
        min_count=args.min_count,
        vocab_size=args.vocab_size,
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
        progress=True,
    )
    model.save(args.output, threads=args.threads, progress=True)
    if sys.stderr.isatty():
        note(f"{model.tokens:,} words gave {sum(model.sizes):,} n-grams, saved as {args.output}")
