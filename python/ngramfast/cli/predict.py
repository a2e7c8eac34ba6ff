"""Suggest the next word: one a line, with its score and the n-gram order that answered.

Without TEXT, lists the words that most often start a sentence.

examples:
  ngramfast predict "thanks for the"
  ngramfast predict -m english.ngf "thanks for the" --prefix fo
"""

import sys
from argparse import Namespace

from ngramfast import Prediction
from ngramfast._core import for_each_batch
from ngramfast.cli.options import Parser, count, text, typed_words, word_model
from ngramfast.cli.output import write_json, write_rows


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "text",
        nargs="*",
        type=text,
        metavar="TEXT",
        help="the words so far; - answers each line of standard input with a line of words",
    )
    parser.add_word_model()
    add("-k", type=count, metavar="K", help="how many words (default: 5, or 50 starters)")
    add("--prefix", type=text, default="", metavar="P", help="what has been typed of the word")
    add(
        "--exclude",
        action="append",
        type=text,
        default=[],
        metavar="WORDS",
        help="words never to suggest, separated by commas; may be repeated",
    )
    add("--special", action="store_true", help="also suggest </s>, <unk> and classes like <num>")
    add("-i", "--interactive", action="store_true", help="keep asking; Tab completes a word")
    parser.add_decoding()
    parser.add_json()


def run(args: Namespace) -> None:
    model, start = word_model(args), typed_words(args.text, args)
    exclude = [word.strip() for words in args.exclude for word in [words, *words.split(",")]]

    def suggest(typed: str, prefix: str = args.prefix) -> list[Prediction]:
        return model.predict(typed, args.k, prefix, exclude=exclude, special=args.special)

    def answer(lines: list[str]) -> None:
        found = map(suggest, lines)
        if args.json:
            write_json({"predictions": [p._asdict() for p in each]} for each in found)
        else:
            sys.stdout.write("".join(["\t".join([p.word for p in each]) + "\n" for each in found]))
        sys.stdout.flush()

    if args.interactive and sys.stdin and sys.stdin.isatty():
        from ngramfast.cli.prompt import converse

        converse(start, suggest, answer)
    elif args.interactive or args.text == ["-"]:
        for_each_batch("-", answer, encoding=args.encoding, errors=args.errors)
    else:
        write_rows(Prediction.__match_args__, suggest(start), args.json)
