"""Decide which of two languages a text is in, from character bigrams.

Prints Guess LANGUAGE1, Guess LANGUAGE2 or UNDECIDED.

example:
  ngramfast guess english.txt french.txt unknown.txt --smoothing add-one
"""

import sys
from argparse import Namespace

from ngramfast import BigramModel, Guess, guess
from ngramfast.cli.options import Parser
from ngramfast.cli.output import note, write_json

ZERO = float("-inf")


def configure(parser: Parser) -> None:
    parser.add_argument("infile1", metavar="INFILE1", help="a text or saved table of language 1")
    parser.add_argument("infile2", metavar="INFILE2", help="a text or saved table of language 2")
    parser.add_argument("testfile", metavar="TESTFILE", help="the text to identify, or -")
    parser.add_argument(
        "--smoothing",
        choices=["mle", "add-one", "good-turing"],
        default="mle",
        help="how unseen bigrams get a probability (default: mle, which gives them none)",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="also show both log probabilities, the weightiest bigrams and the unseen ones",
    )
    parser.add_decoding()
    parser.add_json()


def run(args: Namespace) -> None:
    result = guess(
        args.infile1,
        args.infile2,
        args.testfile,
        args.smoothing,
        max_unseen=None if args.explain else 3,
        encoding=args.encoding,
        errors=args.errors,
    )
    if args.json:
        write_json([record(result, args.explain)])
    else:
        print(result.verdict)
        if args.explain:
            explain(result)
    if result.logprob1 == result.logprob2 == ZERO:
        sys.stdout.flush()
        first, second = (
            ", ".join(f"{BigramModel.quote(bigram)} (line {line})" for bigram, line in unseen[:3])
            for unseen in (result.unseen1, result.unseen2)
        )
        note(
            f"both probabilities are zero: LANGUAGE1 never has {first}, and LANGUAGE2 never has "
            f"{second}; try --smoothing add-one or --smoothing good-turing"
        )


def record(result: Guess, evidence: bool) -> dict[str, object]:
    """The result for JSON, which has no infinity: the log of zero is null."""
    fields: dict[str, object] = {
        "verdict": result.verdict,
        "logprob1": None if result.logprob1 == ZERO else result.logprob1,
        "logprob2": None if result.logprob2 == ZERO else result.logprob2,
    }
    if evidence:
        fields |= {"weights": result.weights, "unseen1": result.unseen1, "unseen2": result.unseen2}
    return fields


def explain(result: Guess) -> None:
    print(f"logprob\tLANGUAGE1\t{result.logprob1:.4f}")
    print(f"logprob\tLANGUAGE2\t{result.logprob2:.4f}")
    for bigram, count, weight in result.weights:
        language = "LANGUAGE1" if weight > 0 else "LANGUAGE2"
        print(f"favours\t{language}\t{BigramModel.quote(bigram)}\tby {abs(weight):.2f}\tx{count}")
    for language, unseen in (("LANGUAGE1", result.unseen1), ("LANGUAGE2", result.unseen2)):
        for bigram, line in unseen:
            print(f"unseen\t{language}\t{BigramModel.quote(bigram)}\tline {line}")
