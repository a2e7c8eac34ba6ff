"""Add up unpruned word models, giving the model that training on all their text would.

Each must have been trained with --prune 0, and with the same order and tokenizer. To be able to
add more text later, merge with --prune 0 too.

example:
  ngramfast merge january.ngf february.ngf --smoothing kneser-ney -o english.ngf
"""

from argparse import Namespace

from ngramfast import WordModel
from ngramfast.cli import estimation
from ngramfast.cli.options import Parser, positive


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL", help="word models trained with --prune 0")
    add("--order", type=positive, metavar="N", help="longest n-gram (default: that of the models)")
    estimation.add_options(parser)


def run(args: Namespace) -> None:
    estimation.check_output(args, args.models)
    estimation.save(WordModel.merge(args.models, args.order, **estimation.options(args)), args)
