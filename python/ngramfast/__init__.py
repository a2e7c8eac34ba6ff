"""Fast n-gram language identification and word models."""

from ngramfast._core import (
    BigramModel,
    Detector,
    Evaluation,
    Guess,
    Measurement,
    Prediction,
    WordModel,
    __version__,
    detect,
    guess,
    predict,
    tokenize,
)

__all__ = [
    "BigramModel",
    "Detector",
    "Evaluation",
    "Guess",
    "Measurement",
    "Prediction",
    "WordModel",
    "__version__",
    "detect",
    "guess",
    "predict",
    "tokenize",
]
