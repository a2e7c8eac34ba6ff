"""The interface of the `kenlm` module, over ARPA files and ngramfast's Kneser-Ney models.

Write `from ngramfast import kenlm` in place of `import kenlm`.
"""

from ngramfast._core import FullScoreReturn, Model, State

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

LanguageModel = Model


class LoadMethod:
    """KenLM's ways to load a file. Ours are always mapped into memory."""

    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    """When KenLM would suggest a binary file. We never do."""

    ALL, EXPENSIVE, NONE = range(3)


class Config:
    """KenLM's loading options. `Model` accepts them, and none changes what it does."""

    def __init__(self) -> None:
        self.load_method = LoadMethod.POPULATE_OR_READ
        self.show_progress = True
        self.arpa_complain = ARPALoadComplain.ALL
