"""List a word model's commonest n-grams with their counts, or its vocabulary coverage.

examples:
  ngramfast ngrams english.ngf --order 3 --top 10
  ngramfast ngrams english.ngf --coverage --plot coverage.png
"""

from argparse import Namespace

from ngramfast import WordModel
from ngramfast._core import write_ngrams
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
    add("--plot", metavar="FILE", help="also draw the result: .png, .svg or .pdf")
    parser.add_threads()
    parser.add_json()


def run(args: Namespace) -> None:
    if args.plot is not None:
        from ngramfast import plot

        plot.prepare(args.plot, args.model)
    model = WordModel.load(args.model)
    if args.plot is not None and args.coverage:
        plot.save(plot.coverage(model), args.plot)
    elif args.plot is not None:
        bars = min(args.top or plot.MAX_BARS, plot.MAX_BARS)
        plot.save(plot.top_ngrams(model, args.order, bars, special=not args.words_only), args.plot)
    if args.coverage:
        write_rows(["words", "share"], [row[::-1] for row in model.coverage()], args.json)
    else:
        write_ngrams(
            model,
            args.order,
            args.top or None,
            special=not args.words_only,
            json=args.json,
            threads=args.threads,
        )
