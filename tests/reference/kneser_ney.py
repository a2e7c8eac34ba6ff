"""Interpolated modified Kneser-Ney, on the counts of the reference word model."""

from collections import Counter, defaultdict

from .words import WordModel


def discounts(adjusted_counts):
    """What is taken from an adjusted count of 0, 1, 2, and 3 or more."""
    n = Counter(adjusted_counts)
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        estimates = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        if min(estimates) > 1e-9:
            return [0, *estimates]
    return [0, 0.5, 1, 1.5]


class KneserNey(WordModel):
    def __init__(self, texts, **settings):
        super().__init__(texts, **settings)
        # Below the highest order, an n-gram counts once for each word that it follows.
        preceded = Counter(ngram[1:] for ngram in self.unpruned)
        adjusted = {
            ngram: count if len(ngram) == self.order or ngram[0] == "<s>" else preceded[ngram]
            for ngram, count in self.unpruned.items()
            if ngram != ("<s>",)
        }
        by_order = {
            n: discounts(count for ngram, count in adjusted.items() if len(ngram) == n)
            for n in range(1, self.order + 1)
        }
        totals, self.own, self.spare = Counter(), {}, defaultdict(lambda: 1.0)
        for ngram, count in adjusted.items():
            totals[ngram[:-1]] += count
        # What is discounted or pruned is spare, and goes to the shorter context.
        for ngram, count in adjusted.items():
            if ngram in self.counts:
                self.own[ngram] = (count - by_order[len(ngram)][min(count, 3)]) / totals[ngram[:-1]]
                self.spare[ngram[:-1]] -= self.own[ngram]
        self.words = sorted({ngram[0] for ngram in self.counts} - {"<s>"} | {"<unk>"})

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / len(self.words)
        return self.own.get((*context, word), 0) + self.spare[context] * lower

    def distribution(self, sentence):
        """The probability of every word after the words of a sentence."""
        context = ("<s>", *self.known(sentence))
        context = context[max(0, len(context) - self.order + 1) :]
        return {word: self.probability(context, word) for word in self.words}
