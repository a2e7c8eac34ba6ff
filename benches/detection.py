"""The detector's speed beside eldc, heliport and whichlang, and its start-up."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import eldc
import heliport
import whichlang_py

import ngramfast as nf
from benches import language_sets as sets
from benches.harness import Fresh, Report, agree, at_least, race, run, start

Detect = Callable[[list[str]], object]

WHOLE_SET = """
import ngramfast
from benches.harness import DATA
import gzip
for line in gzip.open(DATA / "langid/dev/lingua-sentences.tsv.gz", "rt", encoding="utf-8"):
    ngramfast.detect(line[4:])
"""


def mapped(detect: Callable[[str], object]) -> Detect:
    return lambda texts: list(map(detect, texts))


def per_text(rows: sets.Rows, *detectors: Detect, rounds: int = 9) -> list[float]:
    """The best time a text of each detector."""
    texts = [text for _, text in random.Random(0).sample(rows, len(rows))]
    times = race(*(Fresh(detect, texts) for detect in detectors), rounds=rounds)
    return [seconds / len(texts) for seconds in times]


def documents(sentences: sets.Rows) -> sets.Rows:
    """Texts of 2 to 5 kB, each of sentences in one language."""
    rng, by_label, made = random.Random(0), defaultdict(list), []
    for label, text in sentences:
        by_label[label].append(text)
    for label, texts in list(by_label.items()) * 40:
        size, data = rng.randint(2000, 5000), b""
        while len(data) < size:
            data += rng.choice(texts).encode() + b" "
        made.append((label, data[:size].decode(errors="ignore")))
    return made


def check_answers(rows: sets.Rows, detector: nf.Detector, accuracy: float = 0.95) -> None:
    """Single calls and batches must agree, and be right often enough."""
    texts, labels = [text for _, text in rows], {label for label, _ in rows}
    answers = detector.detect_many(texts)
    right = sum(
        sets.is_right(code, row[0], labels) for code, row in zip(answers, rows, strict=True)
    )
    agree("single calls and batches", list(map(nf.detect, texts)), answers)
    at_least("right answers", right / len(rows), accuracy)


def main() -> None:
    report, detector = Report(), nf.Detector()
    eldc.init()
    ours, peer = mapped(nf.detect), mapped(eldc.detect)
    sentences = sets.read("lingua-sentences")
    check_answers(sentences, detector)
    batches = [partial(detector.detect_many, threads=threads) for threads in (1, 2)]
    single, batch, both, theirs, whichlang = per_text(
        sentences, ours, *batches, peer, mapped(whichlang_py.detect_language)
    )
    report.faster("A sentence, `detect`", single, "eldc", theirs, 2)
    report.faster("A sentence, `detect_many`", batch, "eldc", theirs, 3)
    report.faster("The same", batch, "whichlang", whichlang, 2)
    report.faster("The same on two threads", both, "one thread", batch, 1.7)

    long_texts = documents(sentences)
    check_answers(long_texts, detector)
    single, theirs = per_text(long_texts, ours, peer)
    report.faster("A document of 2 to 5 kB", single, "eldc", theirs, 2)

    identify = heliport.Identifier().identify
    words = sets.read("lingua-single-words")
    check_answers(words, detector, 0.75)
    single, theirs, eldcs = per_text(
        words, ours, lambda texts: [identify(text, True) for text in texts], peer
    )
    report.faster("A single word", single, "heliport", theirs, 2)
    report.faster("The same", single, "eldc", eldcs, 1)

    first = start([sys.executable, "-c", "import ngramfast; ngramfast.detect('Où est la gare ?')"])
    single, bare = race(first, start([sys.executable, "-c", "pass"]), rounds=50)
    report.within("Import and first answer", single, "`python -c pass`", bare, 2)
    peak = run([sys.executable, "-c", WHOLE_SET]).peak_mib * 2**20 / 1e6
    report.row(
        "Resident after 37,088 sentences", f"{peak:.0f} MB", "", "", "at most 80", peak <= 80
    )
    report.exit()


if __name__ == "__main__":
    main()
