"""`predict` beside a dict of sorted follower lists, and the time to load a model."""

import gc
import gzip
import random
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import ngramfast as nf
from benches.harness import DATA, Each, Report, agree, corpus, race

K = 5
QUERIES = 100_000
Predict = Callable[[str], list[tuple[str, int, int]]]


def dict_predictor(model: nf.WordModel) -> Predict:
    """The same back-off in plain Python, with every answer's tuple made in advance."""
    lists: dict[tuple[str, ...], list[tuple[str, int, int]]] = defaultdict(list)
    for order in range(1, 5):
        for ngram, count in model.ngrams(order, top=None):
            *context, word = ngram.split(" ")
            if not word.startswith("<"):
                lists[tuple(context)].append((word, count, order))
    followers = {context: entries[: 2 * K] for context, entries in lists.items()}

    def predict(text: str) -> list[tuple[str, int, int]]:
        context = tuple(text.lower().split()[-3:])
        found, seen = [], set()
        for start in range(len(context) + 1):
            for entry in followers.get(context[start:], ()):
                if entry[0] not in seen:
                    seen.add(entry[0])
                    found.append(entry)
                    if len(found) == K:
                        return found
        return found

    return predict


def queries() -> list[str]:
    """Starts of held-out sentences, of every length, in random order."""
    files = sorted((DATA / "hc" / "dev").glob("*.gz"))
    text = "".join(gzip.decompress(path.read_bytes()).decode() for path in files)
    starts = [
        " ".join(sentence[:end])
        for sentence in nf.tokenize(text)
        for end in range(1, len(sentence) + 1)
    ]
    return random.Random(0).sample(starts, QUERIES)


def main() -> None:
    report, texts = Report(), queries()
    small = nf.WordModel.train(sorted((DATA / "hc" / "train").glob("*.gz")))
    large = nf.WordModel.train(corpus("large.txt"))
    for name, model in (("3.6 M words", small), ("17.7 M words", large)):
        jobs = Each(model.predict, texts), Each(dict_predictor(model), texts)
        agree("predictions", *(job.answer() for job in jobs))
        gc.collect()
        ours, theirs = race(*jobs)
        report.faster(f"`predict`, model of {name}", ours / QUERIES, "dict", theirs / QUERIES, 2)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.ngf"
        for model in (small, nf.WordModel.train(corpus("large.txt"), prune=0)):
            model.save(path)
            content = path.read_bytes()
            ours, checksum = race(
                lambda: nf.WordModel.load(path).predict("thanks for the"),
                lambda content=content: zlib.crc32(content),  # type: ignore[misc]
            )
            job = f"Load {len(content) / 1e6:.0f} MB and predict once"
            report.within(job, ours, "`zlib.crc32`", checksum, 1)
    report.exit()


if __name__ == "__main__":
    main()
