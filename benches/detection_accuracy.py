"""The detector's accuracy and calibration, on the half of each set that was not tuned on.

With --table, writes the page of languages instead.
"""

import random
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean

import ngramfast as nf
from benches import language_sets as sets
from benches.harness import DATA, Report
from scripts.build_detector import train

FOLDS = 8
THRESHOLD = 0.65
WEAK = 0.9


def outcomes(rows: sets.Rows, change: Callable[[str], str] = str) -> dict[str, Counter[str]]:
    """For each label, how often each wrong code was answered, and "" for the right one."""
    labels, counts = {label for label, _ in rows}, defaultdict[str, Counter[str]](Counter)
    answers = nf.Detector().detect_many([change(text) for _, text in rows])
    for (label, _), code in zip(rows, answers, strict=True):
        counts[label]["" if sets.is_right(code, label, labels) else code] += 1
    return counts


def accuracies(rows: sets.Rows, change: Callable[[str], str] = str) -> dict[str, float]:
    return {label: count[""] / count.total() for label, count in outcomes(rows, change).items()}


def calibration(rows: sets.Rows) -> tuple[float, float]:
    """Expected calibration error over 15 equal bins, and the share that reach the threshold."""
    labels, gaps = {label for label, _ in rows}, [0.0] * 15
    ranked = [ranking[0] for ranking in nf.Detector().rank_many([text for _, text in rows])]
    for (label, _), (code, confidence) in zip(rows, ranked, strict=True):
        gaps[min(int(confidence * 15), 14)] += confidence - sets.is_right(code, label, labels)
    return sum(map(abs, gaps)) / len(rows), fmean(entry[1] >= THRESHOLD for entry in ranked)


def left_out(*, tuning: bool = False) -> Iterator[tuple[nf.Detector, sets.Rows]]:
    """Detectors that each lack a share of the languages, with FLORES sentences in just those."""
    rows = sets.known(sets.FLORES, nf.Detector(), tuning=tuning)
    labels = sorted({label for label, _ in rows})
    random.Random(tuning).shuffle(labels)
    for fold in range(FOLDS):
        gone = set(labels[fold::FOLDS])
        yield train(DATA / "langid" / "train", gone), [row for row in rows if row[0] in gone]


def main() -> None:
    report, common = Report(), sets.common_languages()

    def at_least(job: str, value: float, target: float) -> None:
        report.row(job, f"{value:.4g}", "", "", f"{target:.4g}", value >= target)

    def at_most(job: str, value: float, limit: float, beside: str = "") -> None:
        report.row(job, f"{value:.3f}", beside, "", f"at most {limit}", value <= limit)

    def mean_of_common(scores: dict[str, float]) -> float:
        return 100 * fmean(scores[label] for label in common)

    for name, *targets in zip(sets.LINGUA, (96.5, 90, 78.5), (99, 94, 83.5), strict=True):
        scores = accuracies(sets.read(name))
        at_least(f"{name}, 75 languages", 100 * fmean(scores.values()), targets[0])
        at_least(f"{name}, the 51", mean_of_common(scores), targets[1])
    flores = sets.read(sets.FLORES)
    scores = accuracies(flores)
    at_least("FLORES languages at 90% or more", sum(s >= 0.9 for s in scores.values()), 160)
    at_least("FLORES, the 51", plain := mean_of_common(scores), 99.7)
    at_least("The same in capitals", mean_of_common(accuracies(flores, str.upper)), plain - 0.2)
    decomposed = accuracies(flores, lambda text: unicodedata.normalize("NFD", text))
    at_least("The same in NFD", mean_of_common(decomposed), plain - 0.2)

    for name in [*sets.LINGUA, sets.FLORES, "tatoeba"]:
        error, sure = calibration(sets.known(name, nf.Detector()))
        at_most(f"Calibration error, {name}", error, 0.03, f"{sure:.1%} reach {THRESHOLD}")
    rankings = [r for it, rows in left_out() for r in it.rank_many([text for _, text in rows])]
    sure = fmean(ranking[0][1] >= THRESHOLD for ranking in rankings)
    at_most(f"Sentences in a left-out language that reach {THRESHOLD}", sure, 0.15)
    report.exit()


def table() -> None:
    columns = [outcomes(sets.read(name)) for name in [sets.FLORES, "tatoeba", *sets.LINGUA]]
    print("| Code | Language | FLORES | Tatoeba | Sentences | Pairs | Words | Weak |")
    print("|---" * 8 + "|")
    for code in nf.Detector().languages:
        language = sets.language(code)
        counts = [column.get(language.part3) for column in columns]
        cells = [f"{100 * count[''] / count.total():.0f}" if count else "" for count in counts]
        failing = [c for c in (counts[0] or counts[1], counts[2]) if c and c[""] < WEAK * c.total()]
        rivals = [rival for rival, _ in sum(failing, Counter[str]()).most_common() if rival]
        verdict = f"taken for {rivals[0]}" if rivals else "" if any(counts) else "not measured"
        print("|", " | ".join([code, language.name.split(" (")[0], *cells, verdict]), "|")


if __name__ == "__main__":
    table() if "--table" in sys.argv else main()
