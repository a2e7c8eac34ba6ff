"""Runs KenLM's programs."""

import itertools
import os
import shutil
import sys
from pathlib import Path

from benches.harness import Run, run_anew

PRUNED = ["0", "0", "1", "1"]


def program(name: str) -> str:
    path = shutil.which(name, path=os.environ.get("KENLM_BIN"))
    return path or sys.exit(f"set KENLM_BIN to the folder that holds {name}")


def lmplz(text: Path, order: int, pruned: bool, arpa: Path, memory: str = "4G") -> Run:
    prune = ["--prune", *PRUNED[:order]] if pruned else []
    options = [
        "-o",
        str(order),
        "-S",
        memory,
        "-T",
        str(arpa.parent),
        "--discount_fallback",
        *prune,
    ]
    return run_anew([program("lmplz"), *options, "--text", text, "--arpa", arpa], arpa)


def build_binary(arpa: Path, probing: Path) -> Run:
    return run_anew([program("build_binary"), arpa, probing], probing)


def arpa_sizes(arpa: Path) -> list[bytes]:
    """The lines of the header that give the number of n-grams."""
    with arpa.open("rb") as file:
        return [line for line in itertools.islice(file, 10) if line.startswith(b"ngram ")]
