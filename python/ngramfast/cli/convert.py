"""Convert a word model between ARPA and ngramfast's own format.

An output named .arpa, .arpa.gz or .arpa.zst is ARPA; any other is a file that loads at once.

example:
  ngramfast convert english.arpa.gz -o english.ngf
"""

from argparse import Namespace

from ngramfast import WordModel
from ngramfast.cli.estimation import check_target, note_tokenizer
from ngramfast.cli.options import Parser


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="an ARPA file or a word model, or -")
    add("target", nargs="?", metavar="OUTPUT", help="the file to write")
    add("-o", "--output", metavar="OUTPUT", help="the same, as an option")
    parser.add_query_tokenizer()
    parser.add_decoding()
    parser.add_threads()


def run(args: Namespace) -> None:
    if (args.target is None) == (args.output is None):
        raise ValueError("name one output file, as in `ngramfast convert model.arpa -o model.ngf`")
    output = args.target or args.output
    check_target(output, [args.model])
    model = WordModel.load(
        args.model,
        args.tokenizer,
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
        progress=True,
    )
    model.save(output, threads=args.threads, progress=True)
    note_tokenizer(model, output)
