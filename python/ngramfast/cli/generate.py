"""Make up sentences with a word model, one a line.

example:
  ngramfast generate "once upon a" -n 3 --seed 7 --temperature 0.8
"""

from argparse import Namespace

from ngramfast.cli.options import Parser, count, positive, text, typed_words, word_model
from ngramfast.cli.output import write_rows


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("start", nargs="*", type=text, metavar="TEXT", help="how each sentence begins")
    parser.add_word_model()
    add("-n", type=positive, default=1, metavar="N", help="how many sentences (default: 1)")
    add("--seed", type=count, default=0, help="the same seed gives the same text (default: 0)")
    add(
        "--temperature",
        type=float,
        default=1.0,
        metavar="T",
        help="below 1 is more predictable, and 0 takes the likeliest word (default: 1)",
    )
    add("--max-words", type=count, default=100, metavar="N", help="add at most N (default: 100)")
    parser.add_json()


def run(args: Namespace) -> None:
    model, start = word_model(args), typed_words(args.start, args)
    seeds = range(args.seed, args.seed + args.n)
    texts = (model.generate(start, s, args.temperature, max_words=args.max_words) for s in seeds)
    write_rows(["text"], zip(texts), args.json)
