"""Score each line of text files: log10 probability, perplexity, tokens, unknown words.

The tokens are the words and each sentence's end. With no FILE, reads standard input.

examples:
  ngramfast score sentences.txt
  ngramfast score -m english.arpa held-out.txt --summary
"""

from argparse import Namespace

from ngramfast._core import score_files
from ngramfast.cli.options import Parser, note_records, scoring_model
from ngramfast.cli.output import write_facts


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="text files, or -")
    parser.add_word_model()
    add("--words", action="store_true", help="add each token, its score and its n-gram order")
    add(
        "--summary",
        action="store_true",
        help="print only the totals, with the perplexity with and without unknown words",
    )
    parser.add_decoding()
    parser.add_threads()
    parser.add_json()


def run(args: Namespace) -> None:
    note_records(args.files)
    totals = score_files(
        scoring_model(args),
        args.files or ["-"],
        summary=args.summary,
        by_word=args.words,
        json=args.json,
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
    )
    if args.summary:
        names = ["perplexity", "perplexity_known", "score", "tokens", "unknown"]
        facts = {name: getattr(totals, name) for name in names}
        write_facts({**facts, "unknown_rate": totals.unknown / totals.tokens}, args.json)
