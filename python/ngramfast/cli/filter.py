"""Keep the records of a corpus that are in the wanted languages and of low perplexity.

Reads JSON Lines or plain lines, and writes the kept ones in order and unchanged. A count of what
was kept, and why the rest was not, goes to standard error. With no FILE, reads standard input.

examples:
  ngramfast filter crawl.jsonl.zst --keep en,fr --min-confidence 0.65 -o clean.jsonl.zst
  ngramfast filter lines.txt --keep en -m wiki.ngf --max-perplexity 900 --rejected rest.txt
"""

import sys
from argparse import Namespace

from ngramfast import Detector
from ngramfast._core import check_output, filter_files
from ngramfast.cli.options import Parser, scoring_model, text
from ngramfast.cli.output import note


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="one record a line: plain, gzip or zstd")
    add("-o", "--output", default="-", metavar="FILE", help="compressed if named .gz or .zst")
    add("--rejected", metavar="FILE", help="write the other records here")
    add("--field", type=text, metavar="NAME", help="the text of a JSON record (default: text)")
    add(
        "--format",
        choices=["auto", "jsonl", "lines"],
        default="auto",
        help="what a line is (default: JSON if the file's name or first line says so)",
    )
    parser.add_names("--keep", "CODES", "the languages to keep, as in en,fr")
    add("--min-confidence", type=float, default=0.0, metavar="P", help="from 0 to 1 (default: 0)")
    add("--detector", metavar="MODEL", help="a detector (default: the bundled one)")
    parser.add_word_model()
    add("--max-perplexity", type=float, metavar="N", help="under the word model")
    add("--annotate", action="store_true", help="add the language, confidence and any perplexity")
    add("--text-only", action="store_true", help="write only the texts, as `train` reads them")
    parser.add_decoding()
    parser.add_threads()
    add("--json", action="store_true", help="write the final count as JSON")


def run(args: Namespace) -> None:
    scored = args.model is not None or args.max_perplexity is not None
    if args.model is not None and args.max_perplexity is None and not args.annotate:
        raise ValueError("-m needs --max-perplexity or --annotate")
    if args.annotate and args.text_only:
        raise ValueError("a bare text has no room for annotations; leave out one of the two")
    shape = "annotated" if args.annotate else "text" if args.text_only else "unchanged"
    if args.keep is None and shape == "unchanged" and not (scored or args.min_confidence):
        raise ValueError(
            "give --keep, --min-confidence, --max-perplexity, --annotate or --text-only"
        )
    if args.field is not None and args.format == "lines":
        raise ValueError("plain lines have no fields; leave out either --field or --format")
    files = args.files or ["-"]
    inputs = [path for path in [*files, args.model, args.detector] if path is not None]
    check_output(args.output, inputs)
    check_not_matched(args.output, args)
    if args.rejected is not None:
        check_output(args.rejected, inputs, args.output)
        check_not_matched(args.rejected, args)

    kept, overwritten, rejected = filter_files(
        files,
        args.output,
        args.rejected,
        report,
        detector=Detector.load(args.detector) if args.detector else Detector(),
        keep=args.keep,
        min_confidence=args.min_confidence,
        model=scoring_model(args) if scored or args.tokenizer else None,
        max_perplexity=args.max_perplexity,
        format=args.format if args.field is None else "jsonl",
        field="text" if args.field is None else args.field,
        shape=shape,
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
        progress=args.output != "-" or not sys.stdout.isatty(),
    )
    if overwritten:
        note(f"{overwritten:,} records had a language, confidence or perplexity, now replaced")
    total = kept + sum(count for _, _, count in rejected)
    if args.json:
        import json

        counts = {"records": total, "kept": kept} | {name: count for name, _, count in rejected}
        print(json.dumps(counts), file=sys.stderr)
    else:
        why = ", ".join(f"{count:,} {words}" for _, words, count in rejected if count)
        note(f"kept {kept:,} of {total:,} records" + (f"; rejected {why}" if why else ""))


def check_not_matched(output: str, args: Namespace) -> None:
    """Refuse what a shell makes of `-o *.txt`: the first input has become the output."""
    if not args.files or "\0".join([output, *args.files]) not in "\0".join(args.arguments):
        return
    from ngramfast.cli.patterns import is_first_match

    if is_first_match(output, args.files):
        raise ValueError(
            f"{output}: this looks like the first of the inputs, as in `-o *.txt`, and would be "
            "lost; if it is the output, name it after them"
        )


def report(faults: list[str]) -> None:
    for fault in faults:
        note(fault)
