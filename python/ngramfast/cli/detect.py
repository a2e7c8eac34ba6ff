"""Identify the language of files, of each of their lines, or of a text.

Prints the language's code and the confidence, then the file's name if there are several. Text
without language is `und`. With no FILE, reads standard input.

examples:
  ngramfast detect --text "Où est la gare ?"
  ngramfast detect --lines --languages en,fr,de comments.txt.gz
"""

import os
from argparse import Namespace

from ngramfast import Detector
from ngramfast._core import write_detections
from ngramfast.cli.options import Parser, note_records, positive, text
from ngramfast.cli.output import write_rows


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="text files: plain, gzip or zstd")
    add("--text", type=text, help="identify this text instead")
    add("--lines", action="store_true", help="answer every line by itself")
    add("--spans", action="store_true", help="cut the --text where its language changes")
    add("-m", "--model", metavar="MODEL", help="a detector (default: the bundled one)")
    parser.add_names("--languages", "CODES", "choose only among these, as in en,fr")
    add("--top", type=positive, default=1, metavar="K", help="print the K likeliest languages")
    add("--min-confidence", type=float, default=0.0, metavar="P", help="answer und below this")
    add("--list", action="store_true", help="list the languages that can be chosen")
    parser.add_decoding()
    parser.add_threads()
    parser.add_json()


def run(args: Namespace) -> None:
    if args.text is not None and args.files:
        raise ValueError("give either files or --text, not both")
    if args.spans and args.text is None:
        raise ValueError("--spans needs --text")
    if len(args.files) == 1 and " " in args.files[0] and not os.access(args.files[0], os.F_OK):
        raise ValueError(f"{args.files[0]!r}: no such file; check the path, or use --text")
    choices = {"languages": args.languages, "min_confidence": args.min_confidence}
    detector = Detector.load(args.model, **choices) if args.model else Detector(**choices)

    if args.list:
        write_rows(["language"], zip(detector.languages), args.json)
    elif args.spans:
        spans = [(language, start, end) for start, end, language in detector.spans(args.text)]
        write_rows(["language", "start", "end"], spans, args.json)
    else:
        note_records(args.files)
        write_detections(
            detector,
            args.text,
            args.files or (["-"] if args.text is None else []),
            lines=args.lines,
            top=args.top,
            json=args.json,
            encoding=args.encoding,
            errors=args.errors,
            threads=args.threads,
        )
