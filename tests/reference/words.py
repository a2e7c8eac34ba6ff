"""The word model."""

from collections import Counter

from .tokens import SPECIAL, scan, tokenize

MARKERS = {"<s>", "</s>", "<unk>"}


class WordModel:
    def __init__(
        self,
        texts,
        order=4,
        prune=(0, 0, 1, 1),
        tokenizer="words",
        paragraphs=False,
        min_count=1,
        vocab_size=None,
    ):
        self.order, self.tokenizer = order, (tokenizer, paragraphs)
        sentences = [words for text in texts for words in tokenize(text, *self.tokenizer)]
        frequency = Counter(word for words in sentences for word in words if word != "<unk>")
        ranked = sorted(frequency, key=lambda word: (-frequency[word], word))[:vocab_size]
        kept = {word for word in ranked if frequency[word] >= min_count}

        self.unpruned = Counter()
        for words in sentences:
            padded = ("<s>", *(word if word in kept else "<unk>" for word in words), "</s>")
            for n in range(1, order + 1):
                self.unpruned.update(padded[i : i + n] for i in range(len(padded) - n + 1))
        self.counts = {
            ngram: count
            for ngram, count in self.unpruned.items()
            if count > prune[min(len(ngram), len(prune)) - 1]
            or (len(ngram) == 1 and ngram[0] in MARKERS)
        }

    def known(self, words):
        return tuple(word if (word,) in self.counts else "<unk>" for word in words)

    def ngrams(self, order):
        """The n-grams of one order with their counts, commonest first."""
        entries = [(ngram, count) for ngram, count in self.counts.items() if len(ngram) == order]
        return sorted(entries, key=lambda entry: (-entry[1], entry[0]))

    def predict(self, text, k=None, prefix="", exclude=(), special=False):
        sentence = scan(text, *self.tokenizer)[-1]
        hidden = {*exclude, *(["<s>"] if special else SPECIAL)}
        ranked = [p for p in self.rank(sentence) if p[0].startswith(prefix) and p[0] not in hidden]
        return ranked[: (5 if sentence else 50) if k is None else k]

    def rank(self, sentence):
        """Every word: the followers of the longest context first, then those of shorter ones."""
        context, found = self.known(sentence) or ("<s>",), {}
        for n in range(min(len(context), self.order - 1), -1, -1):
            for (*before, word), count in self.ngrams(n + 1):
                if tuple(before) == context[len(context) - n :]:
                    found.setdefault(word, (word, count, n + 1))
        return list(found.values())

    def evaluate(self, texts):
        """Top-1 and top-3 accuracy, and the share of keystrokes saved."""
        words = top1 = top3 = unaided = saved = 0
        for sentence in (s for text in texts for s in tokenize(text, *self.tokenizer)):
            for at, word in enumerate(sentence):
                ranked = [p[0] for p in self.rank(sentence[:at]) if p[0] not in SPECIAL]
                words, top1, top3 = (
                    words + 1,
                    top1 + (word in ranked[:1]),
                    top3 + (word in ranked[:3]),
                )
                unaided += 0 if word in SPECIAL else len(word) + 1
                for typed in range(len(word)):
                    if word in [other for other in ranked if other.startswith(word[:typed])][:3]:
                        saved += len(word) - typed
                        break
        return top1 / words, top3 / words, saved / max(unaided, 1)
