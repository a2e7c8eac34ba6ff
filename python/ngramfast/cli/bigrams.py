"""Count the character bigrams of a text, and print or save the table.

`guess` accepts a saved table in place of the text.

examples:
  ngramfast bigrams english.txt -o english.bigrams
  ngramfast bigrams english.txt --plot english.png
"""

import os
from argparse import Namespace

from ngramfast import BigramModel
from ngramfast._core import check_model_output
from ngramfast.cli.options import Parser
from ngramfast.cli.output import write_rows


def configure(parser: Parser) -> None:
    parser.add_argument("infile", metavar="INFILE", help="a text or a saved table, or -")
    parser.add_argument("-o", "--output", metavar="TABLE", default="-", help="save the table here")
    parser.add_argument("--plot", metavar="FILE", help="also draw a heat map: .png, .svg or .pdf")
    parser.add_decoding()
    parser.add_json()


def run(args: Namespace) -> None:
    if args.json and args.output != "-":
        raise ValueError("a saved table is not JSON; leave out either --json or -o")
    check_model_output(args.output, args.infile, mapped=False)
    if args.plot is not None:
        from ngramfast import plot

        if os.path.realpath(args.plot) == os.path.realpath(args.output):
            raise ValueError("-o and --plot name the same file; choose another for one of them")
        plot.prepare(args.plot, args.infile)
    table = BigramModel.from_file(args.infile, encoding=args.encoding, errors=args.errors)
    if args.plot is not None:
        plot.save(plot.heat_map(table), args.plot)
    if args.json:
        write_rows(["bigram", "count"], table.most_common(), as_json=True)
    else:
        table.save(args.output)
