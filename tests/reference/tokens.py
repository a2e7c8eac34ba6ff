"""The tokenizers."""

import re
import unicodedata

SPECIAL = ["<s>", "</s>", "<unk>", "<date>", "<num>", "<combo>", "<url>"]
ABBREVIATIONS = re.compile(
    "approx|apr|aug|ave|blvd|bros|capt|cf|co|col|corp|dec|dept|dr|esq|etc|feb|ft|gen|gov|inc|jan|"
    "jr|jul|jun|lt|ltd|messrs|mlle|mme|mr|mrs|ms|mt|nov|oct|ph|pp|pres|prof|rep|rev|sen|sep|sept|"
    "sgt|sr|sra|st|viz|vol|vs"
)
IDEOGRAPH = re.compile(
    "[\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)
PLAIN = str.maketrans("´‘’İ", "'''i", "\xad\u2060\ufeff")
STOP = re.compile(r"""[.!?](?=["')\]*_»“”]*(?:[^\S\x1c-\x1f]|\Z))|[。！？।॥؟۔։።]""")

# These match a text's shape, in which L is a letter, M a mark, N a digit and H an ideograph.
WORD = re.compile(r"[LN](?:[LMN]|['\u200c\u200d](?=[LMN])|(?<=N)[.,:/-](?=N))*|H")
DATE = re.compile(r"NNNN([/.-])NN?\1NN?|NN?([/.-])NN?\2NNNN|NN?([/-])NN?\3NN")
URL_START = re.compile(r"https?://|ftp://|www\.")
URL_REST = re.compile(r"[LMN](?:(?:(?![<>\"H])[!-~])*[LMN])?")


def compose(text):
    return unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", "\ufffd", text))


def fold(text):
    return compose(compose(text).translate(PLAIN).lower())


def shape(c):
    kind = unicodedata.category(c)[0]
    return "H" if kind in "LN" and IDEOGRAPH.match(c) else kind if kind in "LMN" else c


def split_words(piece):
    """The tokens of a text without ASCII white space. None ends a sentence."""
    text = fold(piece)
    shapes = "".join(map(shape, text))
    at, touching = 0, ""
    while at < len(text):
        end, token = at + 1, ""
        if (start := URL_START.match(text, at)) and (rest := URL_REST.match(shapes, start.end())):
            end, token = rest.end(), "<url>"
        elif word := WORD.match(shapes, at):
            end, token = word.end(), text[at : word.end()]
            if "N" in word[0]:
                token = (
                    "<combo>"
                    if "L" in word[0]
                    else "<date>"
                    if DATE.fullmatch(word[0])
                    else "<num>"
                )
        elif token := next((token for token in SPECIAL if text.startswith(token, at)), ""):
            end = at + len(token)
        elif STOP.match(text, at):
            initial = len(touching) == 1 and touching.islower() and touching != "i"
            if text[at] != "." or not (initial or ABBREVIATIONS.fullmatch(touching)):
                yield None
        if token:
            yield token
        at, touching = end, token


def scan(text, tokenizer="words", paragraphs=False):
    """The sentences of a text, empty ones too. The last is the one that the text stops in."""
    text = re.sub(r"\r\n?", "\n", re.sub("[\ud800-\udfff]", "\ufffd", text))
    sentences = [[]]
    for gap, piece in re.findall(r"(\s*)(\S*)", text.lstrip(" \t\n\v\f"), re.ASCII):
        if gap.count("\n") > paragraphs:
            sentences.append([])
        elif gap and tokenizer == "chars":
            sentences[-1].append("▁")
        tokens = {"words": split_words(piece), "whitespace": [piece], "chars": compose(piece)}
        for token in tokens[tokenizer]:
            if token is None:
                sentences.append([])
            elif token not in ("", "<s>", "</s>"):
                sentences[-1].append(token)
    return sentences


def tokenize(text, tokenizer="words", paragraphs=False):
    return [words for words in scan(text.rstrip(" \t\n\v\f\r"), tokenizer, paragraphs) if words]
