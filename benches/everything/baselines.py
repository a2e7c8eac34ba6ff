"""What a Python programmer would write instead, where no package does the job."""

import bisect
import heapq
import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import ngramfast as nf

WORD = re.compile(r"\w+(?:'\w+)*")


def tokenize(text: str) -> list[list[str]]:
    return [WORD.findall(line) for line in text.lower().split("\n")]


def count(sentences: Iterable[Iterable[str]], order: int) -> Counter[tuple[str, ...]]:
    counts: Counter[tuple[str, ...]] = Counter()
    for sentence in sentences:
        tokens = ["<s>", *sentence, "</s>"]
        for n in range(1, order + 1):
            counts.update(zip(*(tokens[at:] for at in range(n)), strict=False))
    return counts


def completer(model: nf.WordModel) -> Callable[[str], list[str]]:
    """The five commonest words with a prefix, whatever came before."""
    counts = dict(model.ngrams(1, None))
    words = sorted(counts)

    def complete(prefix: str) -> list[str]:
        start, end = (bisect.bisect_left(words, it) for it in (prefix, prefix + "\U0010ffff"))
        return heapq.nlargest(5, words[start:end], key=counts.__getitem__)

    return complete


def chain(model: nf.WordModel) -> Callable[[int], str]:
    """A Markov chain over word pairs, whose weights are added up in advance."""
    lists = defaultdict(list)
    for ngram, times in model.ngrams(2, None):
        lists[ngram.split(" ")[0]].append((ngram.split(" ")[1], times))
    urns = {
        word: ([it[0] for it in pairs], list(itertools.accumulate(it[1] for it in pairs)))
        for word, pairs in lists.items()
    }

    def generate(seed: int) -> str:
        choose, words = random.Random(seed).choices, ["<s>"]
        while words[-1] != "</s>" and len(words) <= 100:
            followers, sums = urns[words[-1]]
            words += choose(followers, cum_weights=sums)
        return " ".join(words[1:-1])

    return generate
