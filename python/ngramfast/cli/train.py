"""Train a word model on text files: plain, gzip or zstd.

examples:
  ngramfast train corpus.txt --smoothing kneser-ney --prune 0 -o english.arpa
  ngramfast train blogs.txt.gz news.txt.gz -o english.ngf
"""

import sys
from argparse import Namespace

from ngramfast import WordModel
from ngramfast._core import check_output, is_arpa_name
from ngramfast.cli.options import TOKENIZERS, Parser, counts, positive
from ngramfast.cli.output import note


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", metavar="CORPUS", help="text files, or -")
    add(
        "-o",
        "--output",
        required=True,
        metavar="MODEL",
        help="the file to write; ARPA if named .arpa or .arpa.gz",
    )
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
        choices=["backoff", "kneser-ney"],
        default="backoff",
        help="backoff ranks by raw counts (default); kneser-ney gives probabilities",
    )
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
    add("--min-count", type=positive, default=1, metavar="N", help="rarer words become <unk>")
    add("--vocab-size", type=positive, metavar="N", help="all but the N commonest become <unk>")
    parser.add_decoding()
    parser.add_threads()


def run(args: Namespace) -> None:
    if is_arpa_name(args.output) and args.smoothing == "backoff":
        raise ValueError("an ARPA file holds probabilities; add --smoothing kneser-ney")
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
