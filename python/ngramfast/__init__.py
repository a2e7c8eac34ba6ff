"""Fast n-gram language identification and word models."""

from ngramfast._core import (
    BigramModel,
    Evaluation,
    Guess,
    Prediction,
    WordModel,
    __version__,
    guess,
    tokenize,
)

__all__ = [
    "BigramModel",
    "Evaluation",
    "Guess",
    "Prediction",
    "WordModel",
    "__version__",
    "guess",
    "tokenize",
]
