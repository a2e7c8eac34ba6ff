"""Predict every word of held-out text, and report accuracy and keystrokes saved.

example:
  ngramfast evaluate -m english.ngf held-out.txt
"""

from argparse import Namespace

from ngramfast.cli.options import Parser, note_records, word_model
from ngramfast.cli.output import write_facts


def configure(parser: Parser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="text files, or -")
    parser.add_word_model()
    parser.add_decoding()
    parser.add_threads()
    parser.add_json()


def run(args: Namespace) -> None:
    note_records(args.files)
    result = word_model(args).evaluate(
        args.files, encoding=args.encoding, errors=args.errors, threads=args.threads, progress=True
    )
    shares = {
        "top-1": result.top1,
        "top-3": result.top3,
        "keystrokes saved": result.keystrokes_saved,
        "unknown": result.unknown,
    }
    facts = {name: share if args.json else f"{share:.2%}" for name, share in shares.items()}
    write_facts({**facts, "words": result.words}, args.json)
