"""Turns what has been typed so far into a query, and a suggested word into text to insert.

No tokenizer's rules are repeated here. To learn where the text stops, a letter is added to it and
the model's own tokenizer is asked what became of that letter.
"""

import unicodedata

from ngramfast import WordModel, tokenize

PROBE = "a"
# Enough characters for the longest context of ordinary words.
TAIL = 512
# The token that `chars` makes of a space.
SPACE = "▁"


class Caret:
    """The end of a text that is being typed.

    `prefix` is the unfinished word, and `before` all that precedes it. `context` holds the tokens
    of the current sentence that the model can use.
    """

    def __init__(self, model: WordModel, text: str) -> None:
        self.model = model
        tail = text[-TAIL:]
        *sentence, word = self.sentences(tail + PROBE)[-1]
        endings = (tail[start:] for start in range(len(tail), -1, -1))
        self.prefix = next((it for it in endings if self.sentences(it + PROBE) == [[word]]), "")
        self.before = text.removesuffix(self.prefix)
        if not self.prefix and model.tokenizer == "words":
            # A stop ends a sentence only before a space, which the suggestion will bring.
            sentence = self.sentences(f"{tail} {PROBE}")[-1][:-1]
        self.starts_sentence = not sentence
        self.context = sentence[max(len(sentence) - model.order + 1, 0) :]

    def sentences(self, text: str) -> list[list[str]]:
        return tokenize(text, self.model.tokenizer, paragraphs=self.model.paragraphs)

    def insertion(self, word: str) -> str:
        """What replaces the prefix when `word` is accepted."""
        if self.model.tokenizer == "chars":
            return " " if word == SPACE else word
        if self.model.tokenizer == "whitespace":
            return f"{word} "
        if self.sentences(word + PROBE) == [[word, PROBE]]:
            return word  # Han and kana take no spaces.
        return f"{' ' if self.lacks_space() else ''}{self.cased(word)} "

    def cased(self, word: str) -> str:
        """`word` with the capitals that were typed, or that start a sentence."""
        if len(self.prefix) > 1 and self.prefix.isupper() and self.prefix[1].isalpha():
            return word.upper()
        if self.prefix[:1].istitle():
            return unicodedata.normalize("NFC", self.prefix)[0] + word[1:]
        return word[0].title() + word[1:] if self.starts_sentence and not self.prefix else word

    def lacks_space(self) -> bool:
        """Whether the text stops at punctuation that a space should follow."""
        earlier, last = self.before[-2:-1] or " ", self.before[-1:] or " "
        if self.prefix or last.isspace() or last in "/¿¡":
            return False
        if last in "\"'":
            return not earlier.isspace()
        # Opening brackets, opening quotes and hyphens touch the next word.
        return unicodedata.category(last) not in ("Ps", "Pi", "Pd")
