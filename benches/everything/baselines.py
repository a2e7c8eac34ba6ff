"""What a Python programmer would write instead, where no package does the job."""

import bisect
import heapq
import itertools
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import ngramfast as nf

# Each Han or kana character is a token. Other words are runs of letters, digits and marks; `\w`
# lacks the marks. Those beyond U+FFFF are left out, or `re` would try them one range at a time.
HAN = "[\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
LETTERS = re.sub(
    HAN, "", "".join(c for c in map(chr, range(1 << 16)) if unicodedata.category(c)[0] in "LMN")
)
WORD = re.compile(f"[{LETTERS}]+(?:'[{LETTERS}]+)*|{HAN}")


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
