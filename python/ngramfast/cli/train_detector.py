"""Train a language detector on a folder of files named by label.

A .txt file is running text, and a .tsv file has a word and its count on each line. Either may be
compressed, and may lie in a subfolder: en.txt, news/fra.txt.gz, lists/srp_Latn.tsv.

example:
  ngramfast train-detector languages/ -o mine.ngf
"""

import argparse
import sys

from ngramfast import Detector
from ngramfast._core import check_output, training_files
from ngramfast.cli.options import Parser, names
from ngramfast.cli.output import note


def factors(value: str) -> dict[str, float]:
    """Pairs such as en=10,fr=2."""
    pairs = (pair.rpartition("=") for pair in names(value))
    return {name.strip(): float(number) for name, _, number in pairs}


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="the training files")
    add("-o", "--output", required=True, metavar="MODEL", help="the detector file to write")
    add(
        "--priors",
        type=factors,
        metavar="LABEL=N,...",
        help="how often each label is expected, relative to the others (default: 1)",
    )
    add(
        "--weights",
        type=factors,
        metavar="SUBFOLDER=N,...",
        help="how much the files of each subfolder count (default: 1)",
    )
    parser.add_decoding()
    parser.add_threads()


def run(args: argparse.Namespace) -> None:
    check_output(args.output, training_files(args.folder))
    detector = Detector.train(
        args.folder,
        priors=args.priors,
        weights=args.weights,
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
        progress=True,
    )
    detector.save(args.output)
    if sys.stderr.isatty():
        note(f"{len(detector.languages)} languages, saved as {args.output}")
