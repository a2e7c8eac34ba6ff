"""Train a language detector on a folder of files named by label.

A .txt file is running text, and a .tsv file has a word and its count on each line. Either may be
compressed, and may lie in a subfolder: en.txt, news/fra.txt.gz, lists/srp_Latn.tsv.

example:
  ngramfast train-detector languages/ -o mine.ngf
"""

import argparse
import sys

from ngramfast import Detector
from ngramfast._core import check_model_output, training_files
from ngramfast.cli.options import Parser, names
from ngramfast.cli.output import note


def factors(value: str) -> list[tuple[str, float]]:
    """Pairs such as en=10,fr=2."""
    pairs = (pair.rpartition("=") for pair in names(value))
    try:
        return [(name.strip(), float(number)) for name, _, number in pairs]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected pairs such as a=10,b=2, not {value!r}"
        ) from None


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="the training files")
    add("-o", "--output", required=True, metavar="MODEL", help="the detector file to write")
    add(
        "--priors",
        action="extend",
        type=factors,
        default=[],
        metavar="LABEL=N,...",
        help="how often each label is expected, relative to the others (default: 1)",
    )
    add(
        "--weights",
        action="extend",
        type=factors,
        default=[],
        metavar="SUBFOLDER=N,...",
        help="how much the files of each subfolder count (default: 1)",
    )
    parser.add_decoding()
    parser.add_threads()


def run(args: argparse.Namespace) -> None:
    check_model_output(args.output, training_files(args.folder), mapped=True)
    detector = Detector.train(
        args.folder,
        priors=dict(args.priors),
        weights=dict(args.weights),
        encoding=args.encoding,
        errors=args.errors,
        threads=args.threads,
        progress=True,
    )
    detector.save(args.output)
    if sys.stderr.isatty():
        note(f"{len(detector.languages)} languages, saved as {args.output}")
