"""Kneser-Ney training, ARPA files and scoring beside KenLM.

    python -m benches.kneser_ney [--order 5] [--vocabulary]

--vocabulary uses the texts of the detector's training data, which have far more distinct words.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kenlm

import ngramfast as nf
import ngramfast.kenlm
from benches.harness import DATA, NGRAMFAST, TOOLS, Report, Run, agree, corpus, race, run
from benches.kenlm_programs import PRUNED, lmplz, program


def ours(output: Path, *arguments: str | Path) -> Run:
    """The better of two runs, each writing a file that does not exist yet."""
    runs = []
    for _ in range(2):
        output.unlink(missing_ok=True)
        os.sync()
        runs.append(run([NGRAMFAST, *arguments, "-o", output]))
    return min(runs)


def train(text: Path, order: int, pruned: bool, output: Path) -> Run:
    options = ["--order", str(order), "--prune", ",".join(PRUNED) if pruned else "0"]
    options += ["--tokenizer", "whitespace", "--smoothing", "kneser-ney"]
    return ours(output, "train", text, *options)


def many_languages(folder: Path) -> tuple[Path, list[str]]:
    """A training file and held-out lines, with a very large vocabulary."""
    files = sorted((DATA / "langid" / "train").glob("*/*.txt.gz"))
    lines = [line for path in files for line in gzip.decompress(path.read_bytes()).splitlines()]
    lines = [b" ".join(line.replace(b"\0", b" ").split()) for line in lines]
    lines = [line for line in lines if line and not any(m in line for m in (b"s>", b"<unk>"))]
    held_out = [line.decode() for line in lines[::50]]
    del lines[::50]
    (folder / "languages.txt").write_bytes(b"\n".join(lines) + b"\n")
    return folder / "languages.txt", held_out


def word_by_word(module: Any, model: Any, words: list[str]) -> Callable[[], None]:
    def score() -> None:
        before, after, base_score = module.State(), module.State(), model.BaseScore
        for word in words:
            base_score(before, word, after)
            before, after = after, before

    return score


def scoring(report: Report, own: Path, probing: Path, lines: list[str]) -> None:
    model, same = nf.WordModel.load(own), ngramfast.kenlm.Model(own)
    peer = kenlm.Model(str(probing))
    scores = zip(model.score_many(lines), map(peer.score, lines), strict=True)
    agree("scores", all(abs(a - b) <= 1e-5 * abs(b) + 1e-4 for a, b in scores), True)
    words = [word for line in lines for word in line.split(" ")]
    batch, single, compatible, theirs, base, their_base = race(
        lambda: model.score_many(lines, threads=1),
        lambda: list(map(model.score, lines)),
        lambda: list(map(same.score, lines)),
        lambda: list(map(peer.score, lines)),
        word_by_word(ngramfast.kenlm, same, words),
        word_by_word(kenlm, peer, words),
        rounds=9,
    )
    n = len(lines)
    report.faster("A sentence, `score_many` on one thread", batch / n, "kenlm", theirs / n, 2)
    sizes = own.stat().st_size / 1e6, probing.stat().st_size / 1e6
    report.within("The file's size", sizes[0], "probing", sizes[1], 2 / 3, "MB")
    report.faster("One `score` call", max(single, compatible) / n, "kenlm", theirs / n, 1)
    report.faster("One `BaseScore` call", base / len(words), "kenlm", their_base / len(words), 1)


def top_three(report: Report, folder: Path) -> None:
    sys.path.append(str(TOOLS))
    baseline = __import__("accuracy_baseline")
    text, arpa = folder / "hc.tok", folder / "hc.arpa"
    tokenise = [sys.executable, str(baseline.__file__), "tokenise"]
    files = map(str, sorted((DATA / "hc" / "train").glob("*.gz")))
    text.write_bytes(subprocess.check_output([*tokenise, *files]))
    model = nf.WordModel.train(text, 4, 0, "kneser-ney", "whitespace")
    model.save(arpa)
    dev = sorted((DATA / "hc" / "dev").glob("*.gz"))
    contexts = [context for path in dev for context, _ in baseline.every_word(path)][::5]
    wanted = {suffix for context in contexts for suffix in baseline.suffixes(context)}
    (peer,) = baseline.arpa_predictors(arpa, wanted).values()
    texts = [" ".join(context) for context in contexts]
    same = sum(
        [p.word for p in model.predict(t, 3)] == peer(c)
        for t, c in zip(texts, contexts, strict=True)
    )
    agree("predictions, but for ties in rounding,", same > 0.999 * len(texts), True)
    times = race(
        lambda: all(model.predict(t, 3) for t in texts), lambda: all(map(peer, contexts)), rounds=3
    )
    report.faster("Exact top 3", times[0] / len(texts), "Python", times[1] / len(texts), 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=4)
    parser.add_argument("--vocabulary", action="store_true")
    args, report = parser.parse_args(), Report()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        arpa, probing, own = (folder / name for name in ("peer.arpa", "peer.bin", "own.ngf"))
        text, lines = corpus("large.train.tok"), corpus("large.test.tok").read_text().splitlines()
        if args.vocabulary:
            text, lines = many_languages(folder)
        for name, target in (("pruned", 6), ("unpruned", 10)):
            estimate = lmplz(text, args.order, name == "pruned", arpa)
            build = run([program("build_binary"), arpa, probing])
            trained = train(text, args.order, name == "pruned", own)
            theirs = estimate.seconds + build.seconds
            report.faster(f"Text to a model, {name}", trained.seconds, "KenLM", theirs, target)
            report.within(
                "Its peak memory", trained.peak_mib, "`lmplz`", estimate.peak_mib, 1, "MiB"
            )
        written = train(text, args.order, False, folder / "own.arpa")
        report.faster("Text to ARPA", written.seconds, "`lmplz`", estimate.seconds, 4)
        converted = ours(folder / "converted.ngf", "convert", arpa)
        report.faster("ARPA to a model", converted.seconds, "`build_binary`", build.seconds, 3)
        scoring(report, own, probing, lines)
        if args.order == 4 and not args.vocabulary:
            top_three(report, folder)
    report.exit()


if __name__ == "__main__":
    main()
