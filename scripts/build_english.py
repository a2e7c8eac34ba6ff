"""Build the bundled English word model from a folder of gzipped text, one sentence a line.

    python scripts/build_english.py DATA

python/ngramfast/models/NOTICE.md credits the data.
"""

import argparse
import gzip
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import ngramfast as nf

MODEL = Path(__file__).resolve().parents[1] / "python" / "ngramfast" / "models" / "english.ngf"
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")

# Slurs, profanity and obscenity. Each becomes a word of its own, which pruning then drops.
ANYWHERE = """fuck fuk fck shit cunt bitch whore slut nigg fagg damn goddam bastard asshol arsehol
cocksuck dickhead douche jackass dumbass smartass badass kickass blowjob handjob jizz dildo wanker
porn masturbat pussy pussies piss(?!arro)"""
WHOLE = """ass asses assed arse arses butthole butthead bollock bugger buggered bullcrap crap
crapped crappy crappier crappiest crapper crapfest crapola cock dick prick twat wank tit tittie
titty boob boobie cum horny boner schlong turd fart farted farting hell helluva bloody frigging
friggin effing wtf stfu omfg skank skanky hooker ho hoe pimp fag dyke homo lesbo queer tranny
trannies poof sissy retard retarded spaz spastic midget cripple negro negroes negress coon
darkie darky darkies sambo pickaninny mulatto spic spick wetback beaner gringo chink chinaman
gook jap kike yid hymie paki wop dago kraut polack honky honkey raghead towelhead redskin injun
squaw gypsy gypsies gyp coolie whitey rape raped raping rapist orgasm orgy orgies anal anus
penis penises vagina scumbag"""
OFFENSIVE = re.compile(
    rf".*(?:{'|'.join(ANYWHERE.split())}).*|(?:{'|'.join(WHOLE.split())})(?:s|'s)?"
)


def censor(line: str, numbers: Iterator[int]) -> str:
    def replace(word: re.Match[str]) -> str:
        if not OFFENSIVE.fullmatch(word[0].lower()):
            return word[0]
        return "xqx" + str(next(numbers)).translate(str.maketrans("0123456789", "abcdefghij"))

    return WORD.sub(replace, line)


def usual_spellings(lines: list[str]) -> list[str]:
    """The words that nearly always have capitals in mid-sentence, in their commonest form."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        if not line.islower() and not line.isupper():
            for word in WORD.finditer(line):
                if line[max(0, word.start() - 2) : word.start()].rstrip(" ").isalpha():
                    forms[word[0].lower()][word[0]] += 1
    everywhere = Counter(word for line in lines for word in WORD.findall(line.lower()))
    return [
        counts.most_common(1)[0][0]
        for word, counts in forms.items()
        # A word that is common only in text without capitals gives too little evidence.
        if counts[word] < 0.15 * counts.total() and counts.total() >= min(3, everywhere[word] / 2)
    ]


def train(data: Path) -> nf.WordModel:
    texts = (gzip.decompress(path.read_bytes()).decode() for path in sorted(data.glob("*.txt.gz")))
    numbers = itertools.count()
    lines = [censor(it, numbers) for text in texts for it in text.replace("’", "'").splitlines()]
    # Counting rare words as <unk> instead would make a text of unknown words look ordinary.
    model = nf.WordModel.train_texts(lines, prune=(1, 1, 1, 2), smoothing="kneser-ney")
    return model.with_spellings(word for word in usual_spellings(lines) if word in model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=MODEL)
    args = parser.parse_args()
    train(args.data).save(args.output)
