"""The cases of word models. Each prepares its calls for one text, untimed."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import kenlm

import ngramfast as nf
from benches.everything import baselines
from benches.everything.calls import Answers, Calls, overlap
from benches.everything.inputs import Text
from benches.harness import Each, Fresh, agree, at_least, check_scores, start
from benches.kenlm_programs import arpa_sizes, program
from benches.prediction import dict_predictor


def with_kenlm(path: Path) -> Any:
    silent = kenlm.Config()
    silent.show_progress, silent.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), silent)


def counts_of(model: nf.WordModel) -> Counter[str]:
    return Counter(dict(it for n in (1, 2, 3, 4) for it in model.ngrams(n, None)))


def check_counts(got: Answers, unpruned: Counter[str]) -> None:
    """The model and the command's file must hold these n-grams, less those pruned by default."""
    expected = {(it, n) for it, n in unpruned.items() if n > (it.count(" ") > 1)}
    for model in (got.python, nf.WordModel.load(got.cli)):
        agree("counts", set((+counts_of(model)).items()) ^ expected, set())


def words_of(predictions: list[Any]) -> list[str]:
    return [it[0] for it in predictions]


def tokenize(t: Text) -> Calls:
    def check(got: Answers) -> None:
        # The pattern knows no numbers, dates or addresses.
        ours, theirs = (Counter(chain(*it)) for it in (got.python, got.peer))
        at_least("tokens found alike", overlap(ours, theirs), 0.9)

    return Calls(check, lambda: Fresh(baselines.tokenize, t.text), Fresh(nf.tokenize, t.text))


def train(t: Text, tokenizer: Any = "words") -> Calls:
    split = baselines.tokenize if tokenizer == "words" else str.splitlines

    def check(got: Answers) -> None:
        # The baseline cuts the text a little differently, so exact counts need our tokens.
        counts = baselines.count(
            (it for text in t.read() for it in nf.tokenize(text, tokenizer)), 4
        )
        check_counts(got, Counter({" ".join(it): n for it, n in counts.items()}))
        ours = Counter(dict(got.python.ngrams(1, None, special=False)))
        theirs = Counter({it[0].replace(" ", "▁"): n for it, n in got.peer.items() if len(it) == 1})
        del theirs["<s>"], theirs["</s>"]
        at_least("tokens counted alike", overlap(ours, theirs), 0.9)

    return Calls(
        check,
        lambda: lambda: baselines.count((it for text in t.read() for it in split(text)), 4),
        partial(nf.WordModel.train, t.files, tokenizer=tokenizer),
        ["train", *t.files, "--tokenizer", tokenizer, "-o", t.output],
    )


def estimate(t: Text, order: int) -> Calls:
    arpa = t.output.with_suffix(".arpa")
    options = ["--tokenizer", "whitespace", "--smoothing", "kneser-ney", "--prune", "0"]
    peer = ["-o", str(order), "-S", "200M", "--discount_fallback"]

    def check(got: Answers) -> None:
        # The kenlm module is built for orders up to 6, so we read both files.
        lines = [*t.lines, *t.other.split("\n")]
        scores = (nf.WordModel.load(it).score_many(lines) for it in (got.python, got.peer))
        check_scores("scores", *scores)
        agree("numbers of n-grams", arpa_sizes(got.python), arpa_sizes(got.peer))
        agree("the command's file and the call's", got.cli.read_bytes(), got.python.read_bytes())

    return Calls(
        check,
        lambda: start([program("lmplz"), *peer, "--text", t.plain, "--arpa", arpa]),
        lambda: nf.WordModel.train(t.plain, order, 0, "kneser-ney", "whitespace").save(arpa),
        ["train", t.plain, "--order", order, *options, "-o", arpa],
    )


def merge(t: Text) -> Calls:
    parts = [t.train("counts", t.text, "backoff"), t.train("other", t.other, "backoff")]

    def baseline() -> Callable[[], object]:
        a, b = (counts_of(nf.WordModel.load(it)) for it in parts)
        return lambda: a + b

    return Calls(
        lambda got: check_counts(got, got.peer),
        baseline,
        partial(nf.WordModel.merge, parts),
        ["merge", *parts, "-o", t.output],
    )


def convert(t: Text) -> Calls:
    arpa = t.train("model.arpa", t.other, "kneser-ney")

    def check(got: Answers) -> None:
        theirs = list(map(with_kenlm(got.peer).score, t.lines))
        for path in (got.python, got.cli):
            check_scores("scores", nf.WordModel.load(path).score_many(t.lines), theirs)

    return Calls(
        check,
        lambda: start([program("build_binary"), arpa, t.output]),
        lambda: nf.WordModel.load(arpa).save(t.output),
        ["convert", arpa, "-o", t.output],
    )


def score(t: Text) -> Calls:
    path, arpa = (t.train(name, t.other, "kneser-ney") for name in ("model", "model.arpa"))

    def check(got: Answers) -> None:
        check_scores("scores", got.python, got.peer)
        check_scores("printed scores", (float(it.split("\t")[0]) for it in got.cli), got.peer)

    return Calls(
        check,
        lambda: Each(with_kenlm(arpa).score, t.lines),
        Fresh(nf.WordModel.load(path).score_many, t.lines),
        ["score", "-m", path, t.plain],
    )


def predict(t: Text) -> Calls:
    path = t.train("other", t.other, "backoff")
    model = nf.WordModel.load(path)

    def check(got: Answers) -> None:
        ours = list(map(words_of, got.python))
        agree("predictions", ours, list(map(words_of, got.peer)))
        agree("printed predictions", [line.split("\t") for line in got.cli], ours)
        served = [it["word"] for it in got.http["predictions"]]
        agree("served predictions", served, words_of(nf.predict(t.text)))

    return Calls(
        check,
        lambda: Each(dict_predictor(model), t.contexts),
        Each(model.predict, t.contexts),
        ["predict", "-m", path, "-"],
        t.write("contexts", "\n".join(t.contexts)),
        ("predict", {"text": t.text}),
    )


def complete(t: Text) -> Calls:
    model = nf.WordModel.load(t.train("model", t.other, "kneser-ney"))
    pairs = [(before, word[:2]) for before, _, word in (it.rpartition(" ") for it in t.contexts)]

    def check(got: Answers) -> None:
        # The baseline ignores the context, so it finds as many words but not always the same.
        for (_, prefix), ours, theirs in zip(pairs, got.python, got.peer, strict=True):
            found = {word for word in words_of(ours) if word.startswith(prefix) and word in model}
            agree(f"numbers of completions of {prefix}", len(found), len(theirs))
        prefix = got.http["prefix"]
        expected = words_of(nf.predict(t.text.removesuffix(prefix), prefix=prefix))
        agree("served prefixes", [[prefix]], [nf.tokenize(t.text)[-1][-1:]])
        agree("served completions", [it["word"] for it in got.http["predictions"]], expected)

    return Calls(
        check,
        lambda: Each(baselines.completer(model), [prefix for _, prefix in pairs]),
        Each(lambda pair: model.predict(pair[0], 5, pair[1]), pairs),
        http=("suggest", {"text": t.text}),
    )


def generate(t: Text, smoothing: str) -> Calls:
    path, seeds = t.train(smoothing, t.other, smoothing), range(t.size // 1000)
    model = nf.WordModel.load(path)

    def check(got: Answers) -> None:
        known = set(pairwise(t.other.split()))
        pairs = [pair in known for line in got.python for pair in pairwise(line.split())]
        # Kneser-Ney leaves much of its probability to pairs that it has not seen.
        least = 1 if smoothing == "backoff" else 0.3
        at_least("word pairs that the corpus has", sum(pairs) / len(pairs), least)
        at_least("distinct sentences", len(set(got.python)) / len(seeds), 0.8)
        # A word costs the same in a short sentence, so the two must make about as many.
        lengths = sorted(len(" ".join(it).split()) for it in (got.python, got.peer))
        at_least("the shorter output beside the longer", lengths[0] / lengths[1], 0.8)
        agree("printed sentences", got.cli, got.python)

    return Calls(
        check,
        lambda: Each(baselines.chain(model), seeds),
        Each(partial(model.generate, ""), seeds),
        ["generate", "-m", path, "-n", len(seeds)],
    )


def evaluate(t: Text) -> Calls:
    path = t.train("other", t.other, "backoff")
    model, sentences = nf.WordModel.load(path), [line.split() for line in t.lines]

    def baseline() -> Each:
        contexts = [" ".join(it[max(at - 3, 0) : at]) for it in sentences for at in range(len(it))]
        return Each(dict_predictor(model), contexts)

    def check(got: Answers) -> None:
        agree("numbers of words", got.python.words, len(got.peer))
        asked = [(" ".join(it[:at]), word) for it in sentences for at, word in enumerate(it)]
        hits = sum(word in words_of(model.predict(context, 3)) for context, word in asked)
        agree("hits in the top 3", round(got.python.top3 * len(asked)), hits)
        agree("printed accuracy", got.cli[1], f"top-3\t{got.python.top3:.2%}")

    command = ["evaluate", "-m", str(path), str(t.plain)]
    return Calls(check, baseline, partial(model.evaluate, t.plain), command)


def ngrams(t: Text) -> Calls:
    path = t.train("counts", t.text, "backoff")
    model = nf.WordModel.load(path)

    def baseline() -> Callable[[], object]:
        counts = Counter({tuple(it.split(" ")): n for it, n in sorted(model.ngrams(3, None))})
        return lambda: [(" ".join(ngram), n) for ngram, n in counts.most_common()]

    def check(got: Answers) -> None:
        counts = baselines.count(map(str.split, t.lines), 3)
        expected = {" ".join(it): n for it, n in counts.items() if len(it) == 3}
        agree("3-grams", dict(got.python), expected)
        agree("orders of the counts", [n for _, n in got.python], [n for _, n in got.peer])
        agree("printed 3-grams", got.cli, [f"{it}\t{n}" for it, n in got.python])

    return Calls(
        check,
        baseline,
        partial(model.ngrams, 3, None),
        ["ngrams", path, "--order", 3, "--top", 0],
    )
