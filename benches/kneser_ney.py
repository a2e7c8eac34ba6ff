"""Kneser-Ney training, ARPA files and scoring beside KenLM.

    python -m benches.kneser_ney [--order 5] [--vocabulary]

--vocabulary uses the texts of the detector's training data, which have far more distinct words.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import kenlm

import ngramfast as nf
import ngramfast.kenlm
from benches.harness import (
    DATA,
    NGRAMFAST,
    TOOLS,
    Fresh,
    Report,
    Run,
    agree,
    check_scores,
    corpus,
    race,
    run_anew,
)
from benches.kenlm_programs import PRUNED, arpa_sizes, build_binary, lmplz


def train(text: Path, order: int, pruned: bool, output: Path) -> Run:
    options = ["--order", str(order), "--prune", ",".join(PRUNED) if pruned else "0"]
    options += ["--tokenizer", "whitespace", "--smoothing", "kneser-ney"]
    return run_anew([NGRAMFAST, "train", text, *options, "-o", output], output)


def check_model(path: Path, arpa: Path, probing: Path, lines: list[str]) -> None:
    """A file of ours must have as many n-grams as KenLM's, and give the same scores."""
    model, peer = nf.WordModel.load(path), kenlm.Model(str(probing))
    sizes = [int(line.split(b"=")[1]) for line in arpa_sizes(arpa)]
    agree(f"numbers of n-grams in {path.name}", model.sizes, sizes)
    check_scores(f"scores of {path.name}", model.score_many(lines), map(peer.score, lines))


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


def word_by_word(module: Any, model: Any, words: list[str]) -> Fresh:
    def score(words: list[str]) -> None:
        before, after, base_score = module.State(), module.State(), model.BaseScore
        for word in words:
            base_score(before, word, after)
            before, after = after, before

    return Fresh(score, words)


def scoring(report: Report, own: Path, probing: Path, lines: list[str]) -> None:
    model, same = nf.WordModel.load(own), ngramfast.kenlm.Model(own)
    peer = kenlm.Model(str(probing))
    words = [word for line in lines for word in line.split(" ")]
    batch, single, compatible, theirs, base, their_base = race(
        Fresh(lambda texts: model.score_many(texts, threads=1), lines),
        Fresh(lambda texts: list(map(model.score, texts)), lines),
        Fresh(lambda texts: list(map(same.score, texts)), lines),
        Fresh(lambda texts: list(map(peer.score, texts)), lines),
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
        Fresh(lambda given: all(model.predict(t, 3) for t in given), texts),
        Fresh(lambda given: all(map(peer, given)), contexts),
        rounds=3,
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
        text.read_bytes()  # Each side runs once, so neither may be the first to read the disk.
        for name, target in (("pruned", 6), ("unpruned", 10)):
            estimate = lmplz(text, args.order, name == "pruned", arpa)
            build = build_binary(arpa, probing)
            trained = train(text, args.order, name == "pruned", own)
            check_model(own, arpa, probing, lines)
            theirs = estimate.seconds + build.seconds
            report.faster(f"Text to a model, {name}", trained.seconds, "KenLM", theirs, target)
            report.within(
                "Its peak memory", trained.peak_mib, "`lmplz`", estimate.peak_mib, 1, "MiB"
            )
        own_arpa, copy = folder / "own.arpa", folder / "converted.ngf"
        written = train(text, args.order, False, own_arpa)
        check_model(own_arpa, arpa, probing, lines)
        report.faster("Text to ARPA", written.seconds, "`lmplz`", estimate.seconds, 4)
        converted = run_anew([NGRAMFAST, "convert", arpa, "-o", copy], copy)
        check_model(copy, arpa, probing, lines)
        report.faster("ARPA to a model", converted.seconds, "`build_binary`", build.seconds, 3)
        scoring(report, own, probing, lines)
        if args.order == 4 and not args.vocabulary:
            top_three(report, folder)
    report.exit()


if __name__ == "__main__":
    main()
