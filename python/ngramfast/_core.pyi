from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypeAlias, final, overload

from typing_extensions import disjoint_base

__all__ = [
    "BigramModel",
    "Detector",
    "Evaluation",
    "FullScoreReturn",
    "Guess",
    "Measurement",
    "Model",
    "Plan",
    "Prediction",
    "State",
    "WordModel",
    "__version__",
    "check_model_output",
    "check_output",
    "detect",
    "filter_files",
    "for_each_batch",
    "guess",
    "guess_texts",
    "is_arpa_name",
    "predict",
    "score_files",
    "set_grain",
    "tokenize",
    "training_files",
    "write_detections",
    "write_file",
    "write_ngrams",
]

_Path: TypeAlias = str | PathLike[str]
_Errors: TypeAlias = Literal["strict", "replace"]
_BigramSmoothing: TypeAlias = Literal["mle", "add-one", "good-turing"]
_WordSmoothing: TypeAlias = Literal["backoff", "kneser-ney"]
_Tokenizer: TypeAlias = Literal["words", "whitespace", "chars"]

_Span: TypeAlias = tuple[Path, tuple[int, int] | None, int | None]
_Review: TypeAlias = tuple[list[str], int]
_Runs: TypeAlias = list[tuple[bytes, bytes]]

class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

_Column: TypeAlias = Iterable[str | None] | _ArrowArray | _ArrowStream

__version__: str

def detect(text: str) -> str: ...

@final
class Detector:
    def __new__(
        cls, languages: Iterable[str] | None = None, *, min_confidence: float = 0.0
    ) -> Self: ...
    @staticmethod
    def load(
        path: _Path, languages: Iterable[str] | None = None, *, min_confidence: float = 0.0
    ) -> Detector: ...
    @staticmethod
    def train(
        folder: _Path,
        *,
        priors: dict[str, float] | None = None,
        weights: dict[str, float] | None = None,
        encoding: str = "utf-8",
        errors: _Errors = "strict",
        threads: int | None = None,
        progress: bool = False,
    ) -> Detector: ...
    def save(self, path: _Path) -> None: ...
    @property
    def languages(self) -> list[str]: ...
    @property
    def min_confidence(self) -> float: ...
    def detect(self, text: str) -> str: ...
    @overload
    def detect_many(self, texts: Sequence[str], threads: int | None = None) -> list[str]: ...
    @overload
    def detect_many(self, texts: _Column, threads: int | None = None) -> list[str | None]: ...
    def rank(self, text: str, k: int = 3) -> list[tuple[str, float]]: ...
    @overload
    def rank_many(
        self, texts: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[tuple[str, float]]]: ...
    @overload
    def rank_many(
        self, texts: _Column, k: int = 1, threads: int | None = None
    ) -> list[list[tuple[str, float]] | None]: ...
    def spans(self, text: str) -> list[tuple[int, int, str]]: ...
    def _features(self, text: str) -> tuple[str, float, list[float]] | None: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def _repr_html_(self) -> str: ...

@final
class BigramModel:
    @staticmethod
    def from_text(text: str) -> BigramModel: ...
    @staticmethod
    def from_file(
        path: _Path, *, encoding: str = "utf-8", errors: _Errors = "strict"
    ) -> BigramModel: ...
    @staticmethod
    def load(path: _Path) -> BigramModel: ...
    def save(self, path: _Path) -> None: ...
    @property
    def total(self) -> int: ...
    @property
    def alphabet(self) -> str: ...
    def count(self, bigram: str) -> int: ...
    def most_common(self, top: int | None = None) -> list[tuple[str, int]]: ...
    def prob(
        self, bigram: str, smoothing: _BigramSmoothing = "mle", *, alphabet: str = ""
    ) -> float: ...
    def logprob(
        self, text: str, smoothing: _BigramSmoothing = "mle", *, alphabet: str = ""
    ) -> float: ...
    def unseen(self, text: str) -> list[str]: ...
    @staticmethod
    def quote(bigram: str) -> str: ...
    def __len__(self) -> int: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def _repr_html_(self) -> str: ...

@final
class Guess:
    def __new__(
        cls,
        verdict: str,
        logprobs: Sequence[float],
        weights: Sequence[tuple[str, int, float]],
        unseen: Sequence[Sequence[tuple[str, int]]],
    ) -> Self: ...
    @property
    def verdict(self) -> Literal["Guess LANGUAGE1", "Guess LANGUAGE2", "UNDECIDED"]: ...
    @property
    def logprob1(self) -> float: ...
    @property
    def logprob2(self) -> float: ...
    @property
    def weights(self) -> list[tuple[str, int, float]]: ...
    @property
    def unseen1(self) -> list[tuple[str, int]]: ...
    @property
    def unseen2(self) -> list[tuple[str, int]]: ...
    def _repr_html_(self) -> str: ...

def guess(
    infile1: _Path | BigramModel,
    infile2: _Path | BigramModel,
    testfile: _Path,
    smoothing: _BigramSmoothing = "mle",
    *,
    max_unseen: int | None = 10,
    encoding: str = "utf-8",
    errors: _Errors = "strict",
) -> Guess: ...
def guess_texts(
    text1: str, text2: str, test: str, smoothing: _BigramSmoothing, *, shown: int
) -> tuple[Guess, list[BigramModel], str]: ...

@final
class Prediction:
    __match_args__ = ("word", "score", "order")
    def __new__(cls, word: str, score: float, order: int) -> Self: ...
    @property
    def word(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def order(self) -> int: ...
    def _asdict(self) -> dict[str, Any]: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    @overload
    def __getitem__(self, index: int, /) -> Any: ...
    @overload
    def __getitem__(self, index: slice, /) -> tuple[Any, ...]: ...
    def _repr_html_(self) -> str: ...

@final
class Evaluation:
    def __new__(cls, counts: Sequence[int]) -> Self: ...
    @property
    def words(self) -> int: ...
    @property
    def unknown(self) -> float: ...
    @property
    def top1(self) -> float: ...
    @property
    def top3(self) -> float: ...
    @property
    def keystrokes_saved(self) -> float: ...
    def _repr_html_(self) -> str: ...

@final
class Measurement:
    def __new__(
        cls, log10_prob: float, log10_prob_known: float, tokens: int, unknown: int
    ) -> Self: ...
    @property
    def score(self) -> float: ...
    @property
    def tokens(self) -> int: ...
    @property
    def unknown(self) -> int: ...
    @property
    def perplexity(self) -> float: ...
    @property
    def perplexity_known(self) -> float: ...
    def _repr_html_(self) -> str: ...

@final
class WordModel:
    @staticmethod
    def train(
        paths: _Path | Iterable[_Path],
        order: int = 4,
        prune: int | Sequence[int] = (0, 0, 1, 1),
        smoothing: _WordSmoothing = "backoff",
        tokenizer: _Tokenizer = "words",
        *,
        paragraphs: bool = False,
        min_count: int = 1,
        vocab_size: int | None = None,
        encoding: str = "utf-8",
        errors: _Errors = "strict",
        memory: int | str | None = None,
        temp_dir: _Path | None = None,
        client: object = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> WordModel: ...
    @staticmethod
    def train_texts(
        texts: _Column,
        order: int = 4,
        prune: int | Sequence[int] = (0, 0, 1, 1),
        smoothing: _WordSmoothing = "backoff",
        tokenizer: _Tokenizer = "words",
        *,
        paragraphs: bool = False,
        min_count: int = 1,
        vocab_size: int | None = None,
        memory: int | str | None = None,
        temp_dir: _Path | None = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> WordModel: ...
    @staticmethod
    def merge(
        models: Iterable[WordModel | _Path],
        order: int | None = None,
        prune: int | Sequence[int] = (0, 0, 1, 1),
        smoothing: _WordSmoothing = "backoff",
        *,
        min_count: int = 1,
        vocab_size: int | None = None,
        memory: int | str | None = None,
        temp_dir: _Path | None = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> WordModel: ...
    @staticmethod
    def load(
        path: _Path,
        tokenizer: _Tokenizer | None = None,
        *,
        encoding: str = "utf-8",
        errors: _Errors = "strict",
        threads: int | None = None,
        progress: bool = False,
    ) -> WordModel: ...
    @staticmethod
    def english() -> WordModel: ...
    def with_spellings(self, words: Iterable[str]) -> WordModel: ...
    def save(self, path: _Path, *, threads: int | None = None, progress: bool = False) -> None: ...
    def predict(
        self,
        text: str = "",
        k: int | None = None,
        prefix: str = "",
        *,
        exclude: Iterable[str] | None = None,
        special: bool = False,
    ) -> list[Prediction]: ...
    def score(self, text: str, *, bos: bool = True, eos: bool = True) -> float: ...
    @overload
    def score_many(
        self,
        texts: Sequence[str],
        threads: int | None = None,
        *,
        bos: bool = True,
        eos: bool = True,
    ) -> list[float]: ...
    @overload
    def score_many(
        self, texts: _Column, threads: int | None = None, *, bos: bool = True, eos: bool = True
    ) -> list[float | None]: ...
    def perplexity_many(
        self, texts: _Column, threads: int | None = None, *, include_unknown: bool = True
    ) -> list[float | None]: ...
    def word_scores(
        self, text: str, *, bos: bool = True, eos: bool = True
    ) -> list[tuple[str, float, int, bool]]: ...
    def measure(self, texts: str | _Column, threads: int | None = None) -> Measurement: ...
    def perplexity(
        self,
        texts: str | _Column,
        threads: int | None = None,
        *,
        include_unknown: bool = True,
    ) -> float: ...
    def generate(
        self, start: str = "", seed: int = 0, temperature: float = 1.0, *, max_words: int = 100
    ) -> str: ...
    def count(self, ngram: str) -> int: ...
    def ngrams(
        self, order: int = 1, top: int | None = 20, *, special: bool = True
    ) -> list[tuple[str, int]]: ...
    def coverage(
        self, shares: Sequence[float] = (0.5, 0.8, 0.9, 0.95, 0.99)
    ) -> list[tuple[float, int]]: ...
    def evaluate(
        self,
        paths: _Path | Iterable[_Path],
        *,
        encoding: str = "utf-8",
        errors: _Errors = "strict",
        threads: int | None = None,
        progress: bool = False,
    ) -> Evaluation: ...
    def evaluate_texts(self, texts: _Column, *, threads: int | None = None) -> Evaluation: ...
    @property
    def order(self) -> int: ...
    @property
    def min_count(self) -> int: ...
    @property
    def vocab_size(self) -> int | None: ...
    @property
    def prune(self) -> list[int]: ...
    @property
    def smoothing(self) -> _WordSmoothing | Literal["arpa"]: ...
    @property
    def tokenizer(self) -> _Tokenizer: ...
    @property
    def paragraphs(self) -> bool: ...
    @property
    def sizes(self) -> list[int]: ...
    @property
    def sentences(self) -> int: ...
    @property
    def tokens(self) -> int: ...
    def __contains__(self, word: str, /) -> bool: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def _repr_html_(self) -> str: ...

@final
class Plan:
    def __new__(cls, settings: bytes, encoding: str, errors: str) -> Self: ...
    def shares(self, paths: Iterable[_Path], size: int) -> list[list[_Span]]: ...
    def count(self, share: list[_Span]) -> tuple[WordModel | None, _Review]: ...
    @staticmethod
    def review(reviews: list[_Review], has_words: bool) -> None: ...
    def words(self, models: list[WordModel], all: bool) -> WordModel: ...
    def split(self, share: WordModel, words: WordModel, ranges: int) -> list[_Runs]: ...
    def add(self, runs: _Runs, words: WordModel) -> list[bytes]: ...

@final
class State:
    def __new__(cls) -> Self: ...
    def __copy__(self) -> State: ...
    def __deepcopy__(self, memo: object = None, /) -> State: ...

@final
class FullScoreReturn:
    def __new__(cls, log_prob: float, ngram_length: int, oov: bool) -> Self: ...
    @property
    def log_prob(self) -> float: ...
    @property
    def ngram_length(self) -> int: ...
    @property
    def oov(self) -> bool: ...

@disjoint_base
class Model:
    def __new__(cls, path: _Path | bytes, config: object = None) -> Self: ...
    def __init__(self, path: _Path | bytes, config: object = None) -> None: ...
    @property
    def path(self) -> bytes: ...
    @property
    def order(self) -> int: ...
    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float: ...
    def perplexity(self, sentence: str | bytes) -> float: ...
    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]: ...
    def BeginSentenceWrite(self, state: State) -> None: ...
    def NullContextWrite(self, state: State) -> None: ...
    def BaseScore(self, in_state: State, word: str | bytes, out_state: State) -> float: ...
    def BaseFullScore(
        self, in_state: State, word: str | bytes, out_state: State
    ) -> FullScoreReturn: ...
    def __contains__(self, word: str | bytes, /) -> bool: ...

def predict(
    text: str = "", k: int | None = None, prefix: str = "", *, exclude: Iterable[str] | None = None
) -> list[Prediction]: ...
def is_arpa_name(path: _Path) -> bool: ...
def score_files(
    model: WordModel,
    files: Sequence[_Path],
    *,
    summary: bool,
    by_word: bool,
    json: bool,
    encoding: str,
    errors: _Errors,
    threads: int | None,
) -> Measurement: ...
def tokenize(
    text: str, tokenizer: _Tokenizer = "words", *, paragraphs: bool = False
) -> list[list[str]]: ...
def check_output(
    output: _Path, inputs: _Path | Iterable[_Path], other: _Path | None = None
) -> None: ...
def check_model_output(output: _Path, inputs: _Path | Iterable[_Path], *, mapped: bool) -> None: ...
def filter_files(
    files: Sequence[_Path],
    output: _Path,
    rejected: _Path | None,
    report: Callable[[list[str]], object],
    *,
    detector: Detector,
    keep: Sequence[str] | None,
    min_confidence: float,
    model: WordModel | None,
    max_perplexity: float | None,
    format: Literal["auto", "jsonl", "lines"],
    field: str,
    shape: str,
    encoding: str,
    errors: _Errors,
    threads: int | None,
    progress: bool,
) -> tuple[int, int, list[tuple[str, str, int]]]: ...
def write_file(path: _Path, content: bytes) -> None: ...
def for_each_batch(
    path: _Path, visit: Callable[[list[str]], object], *, encoding: str, errors: _Errors
) -> None: ...
def set_grain(grain: int) -> None: ...
def training_files(folder: _Path) -> list[PathLike[str]]: ...
def write_detections(
    detector: Detector,
    text: str | None,
    files: Sequence[_Path],
    *,
    lines: bool,
    top: int,
    json: bool,
    encoding: str,
    errors: _Errors,
    threads: int | None,
) -> None: ...
def write_ngrams(
    model: WordModel, order: int, top: int | None, *, special: bool, json: bool, threads: int | None
) -> None: ...
