"""Describe a word model: its settings, its size and its vocabulary coverage.

example:
  ngramfast info english.ngf
"""

from argparse import Namespace

from ngramfast import WordModel
from ngramfast.cli.options import Parser
from ngramfast.cli.output import write_facts


def configure(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a word model")
    parser.add_json()


def run(args: Namespace) -> None:
    model = WordModel.load(args.model)
    counted = model.smoothing != "arpa"
    names = ["order", "smoothing", "tokenizer"]
    names += ["paragraphs", "prune", "sentences", "tokens"] if counted else []
    names += ["min_count"] * (model.min_count > 1) + ["vocab_size"] * bool(model.vocab_size)
    facts = {name: getattr(model, name) for name in names}
    facts |= {f"{order}-grams": size for order, size in enumerate(model.sizes, 1)}
    coverage = model.coverage([0.5, 0.9]) if counted else []
    facts |= {f"words covering {share:.0%}": words for share, words in coverage}
    write_facts(facts, args.json)
