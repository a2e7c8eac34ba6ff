"""Count the character bigrams of a text, and print or save the table.

`guess` accepts a saved table in place of the text.

example:
  ngramfast bigrams english.txt -o english.bigrams
"""

from argparse import Namespace

from ngramfast import BigramModel
from ngramfast._core import check_output
from ngramfast.cli.options import Parser
from ngramfast.cli.output import write_rows


def configure(parser: Parser) -> None:
    parser.add_argument("infile", metavar="INFILE", help="a text or a saved table, or -")
    parser.add_argument("-o", "--output", metavar="TABLE", default="-", help="save the table here")
    parser.add_decoding()
    parser.add_json()


def run(args: Namespace) -> None:
    if args.json and args.output != "-":
        raise ValueError("a saved table is not JSON; leave out either --json or -o")
    check_output(args.output, args.infile)
    table = BigramModel.from_file(args.infile, encoding=args.encoding, errors=args.errors)
    if args.json:
        write_rows(["bigram", "count"], table.most_common(), as_json=True)
    else:
        table.save(args.output)
