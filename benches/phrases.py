"""Makes any amount of new text from a sample."""

from collections.abc import Iterator

import numpy as np


def shuffled(text: bytes, size: int, seed: int = 0) -> Iterator[bytes]:
    """At least `size` bytes of phrases of one to five words, drawn from `text` at random.

    Most longer n-grams are then new. One phrase in fifty ends in a word that is given a number
    from a heavy-tailed distribution, so that the vocabulary keeps growing too.
    """
    rng, codes = np.random.default_rng(seed), np.frombuffer(text, np.uint8)
    starts = np.flatnonzero((codes == ord(" ")) | (codes == ord("\n")))
    count = min(max(size // 50, 50), 1 << 20)
    while size > 0:
        first = rng.integers(0, len(starts) - 6, count)
        ends = starts[first + rng.integers(1, 6, count)].tolist()
        phrases = [text[a:b] for a, b in zip(starts[first].tolist(), ends, strict=True)]
        for at, number in enumerate(rng.zipf(1.3, count // 50).tolist()):
            phrases[50 * at] += b"%d" % number
        block = b"".join(phrases).lstrip() + b"\n"
        size -= len(block)
        yield block
