"""List a word model's commonest n-grams with their counts, or its vocabulary coverage.

examples:
  ngramfast ngrams english.ngf --order 3 --top 10
  ngramfast ngrams english.ngf --coverage
"""

from argparse import Namespace

from ngramfast import WordModel
from ngramfast.cli.options import Parser, count, positive
from ngramfast.cli.output import write_rows


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a word model")
    add("--order", type=positive, default=1, metavar="N", help="words an n-gram (default: 1)")
    add("--top", type=count, default=20, metavar="K", help="how many; 0 lists all (default: 20)")
    add("--words-only", action="store_true", help="leave out <s>, </s>, <unk> and the classes")
    add(
        "--coverage",
        action="store_true",
        help="instead, show how many of the commonest words cover each share of the text",
    )
    parser.add_json()


def run(args: Namespace) -> None:
    model = WordModel.load(args.model)
    if args.coverage:
        write_rows(["words", "share"], [row[::-1] for row in model.coverage()], args.json)
    else:
        rows = model.ngrams(args.order, args.top or None, special=not args.words_only)
        write_rows(["ngram", "count"], rows, args.json)
