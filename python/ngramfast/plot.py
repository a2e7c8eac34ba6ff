"""Charts of bigram tables and word models, which need the `plot` extra. See docs/plots.md.

Each function draws on `ax`, or on a new figure, and returns the Axes. Matplotlib is imported when
something is first drawn.
"""

from __future__ import annotations

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramfast._core import check_output, write_file
from ngramfast._extras import missing_extra
from ngramfast._heatmap import code_point, heat_maps, readable

if TYPE_CHECKING:
    from os import PathLike

    from matplotlib.axes import Axes

    from ngramfast import BigramModel, WordModel

__all__ = ["coverage", "heat_map", "save", "top_ngrams"]

FORMATS = ("png", "svg", "pdf", "eps", "jpg", "jpeg", "webp")
MAX_BARS = 100
MAX_SIZE = 100
LABEL_LENGTH = 48
COLOUR = "#2f6fb5"


def heat_map(table: BigramModel, size: int = 30, *, ax: Axes | None = None) -> Axes:
    """Draw the counts of the bigrams among a table's `size` commonest characters."""
    _expect_between("size", size, MAX_SIZE)
    [cells] = heat_maps([table], size)
    if not cells.characters:
        raise ValueError("the table is empty; count some text first")
    side = max(4, 1.5 + 0.2 * len(cells.labels))
    ax = ax or _new_axes(side + 1, side)
    from matplotlib.colors import LogNorm

    # The log scale leaves unseen bigrams blank.
    scale = LogNorm(1, max(10, *map(max, cells.counts)))
    counts = [[float(count) for count in row] for row in cells.counts]
    image = ax.imshow(counts, cmap="viridis_r", norm=scale, interpolation="nearest")
    ax.figure.colorbar(
        image, ax=ax, label="count (blank: never seen)", shrink=0.8, format="{x:,.0f}"
    )
    labels, style = _drawable(cells.labels)
    ax.set_xticks(range(len(labels)), labels, **style)
    ax.set_yticks(range(len(labels)), labels, **style)
    for tick in ax.get_xticklabels():
        tick.set_rotation(90 if len(tick.get_text()) > 2 else 0)
    ax.tick_params(length=0)
    ax.set(xlabel="second character", ylabel="first character", title="Character bigrams")
    return ax


def top_ngrams(
    model: WordModel, order: int = 1, top: int = 20, *, special: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw a bar for each of `model.ngrams(order, top, special=special)`."""
    _expect_between("top", top, MAX_BARS)
    rows = model.ngrams(order, top, special=special)
    if not rows:
        raise ValueError(f"the model has no {order}-grams to draw; choose a lower order")
    ax = ax or _new_axes(7.5, 1.4 + 0.26 * len(rows))
    bars = ax.barh(range(len(rows)), [float(count) for _, count in rows], color=COLOUR)
    ax.bar_label(bars, [f"{count:,}" for _, count in rows], padding=3, fontsize="small")
    labels, style = _drawable([readable(ngram[: LABEL_LENGTH + 1]) for ngram, _ in rows])
    ax.set_yticks(range(len(rows)), labels, **style)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.margins(x=0.12)
    ax.locator_params(axis="x", integer=True, nbins=5)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel="count", title=f"The commonest {order}-grams")
    return ax


def coverage(model: WordModel, *, ax: Axes | None = None) -> Axes:
    """Draw the share of the training text that the commonest words cover."""
    steps = model.coverage([step / 1000 for step in range(1, 1001)])
    # Of the shares that need the same words, the last is what those words reach.
    curve = {words: share for share, words in steps}
    ax = ax or _new_axes(7, 4.5)
    [line] = ax.plot(list(curve), list(curve.values()), marker="o" if len(curve) == 1 else "")
    marks = {words: share for share, words in steps if share in (0.5, 0.9)}
    for words, share in marks.items():
        ax.scatter(words, curve[words], color=line.get_color(), zorder=3)
        text = f"{words:,} {'word covers' if words == 1 else 'words cover'} {share:.0%}"
        # The text goes on the side of the curve that has more room.
        offset, align = ((-8, 4), "right") if words**2 > max(curve) > 10 else ((8, -12), "left")
        ax.annotate(text, (words, curve[words]), offset, textcoords="offset points", ha=align)
    ax.set(xscale="log", ylim=(0, 1.03), title="Vocabulary coverage")
    ax.set(xlabel="commonest words", ylabel="share of the training text")
    ax.set_xlim(0.9, max(10, 1.2 * max(curve), ax.get_xlim()[1]))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter("")
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.grid(alpha=0.3)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def save(ax: Axes, path: str | PathLike[str]) -> None:
    """Write the figure of `ax` in the format that `path` ends in.

    An earlier file is replaced only once the new one is whole.
    """
    picture = io.BytesIO()
    ax.figure.canvas.figure.savefig(picture, format=_format(path), dpi=150)
    write_file(path, picture.getvalue())


def prepare(path: str, source: str) -> None:
    """For a command: fail now if a plot of `source` cannot go to `path`, and use no display."""
    _format(path)
    check_output(path, source)
    _expect_matplotlib()
    import matplotlib

    matplotlib.use("agg")


def _format(path: str | PathLike[str]) -> str:
    ending = Path(path).suffix[1:].lower()
    if ending not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise ValueError(f"{str(path)!r} names no picture format; end it in one of {endings}")
    return ending


def _expect_between(name: str, value: int, most: int) -> None:
    if not 1 <= value <= most:
        raise ValueError(f"{name} must be from 1 to {most} in a plot, not {value}")


def _expect_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ModuleNotFoundError as error:
        raise missing_extra("plotting", "plot", error) from None


def _new_axes(width: float, height: float) -> Axes:
    _expect_matplotlib()
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()


def _drawable(texts: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Labels for `texts`, and the style that draws them as plain text with no glyph missing."""
    families, missing = _fonts(set("".join(texts)))
    if missing:
        warnings.warn(
            f"no installed font has {len(missing)} of the characters, such as {min(missing)}, so "
            "their code points are shown; install a font for their script",
            stacklevel=3,
        )
    inside = {ord(character): f"[{code_point(character)}]" for character in missing}
    labels = [code_point(text) if text in missing else text.translate(inside) for text in texts]
    labels = [it if len(it) <= LABEL_LENGTH else f"{it[: LABEL_LENGTH - 1]}…" for it in labels]
    return labels, {"fontfamily": families, "parse_math": False, "usetex": False}


def _fonts(characters: set[str]) -> tuple[list[str], set[str]]:
    """The usual font families and any others that `characters` need, and those that none has."""
    from matplotlib import font_manager, rcParams

    def lacking(file: str) -> set[str]:
        try:
            font = font_manager.get_font(file)
        except (OSError, RuntimeError):  # Removed or damaged since Matplotlib listed it.
            return characters
        return {it for it in characters if not font.get_char_index(ord(it))}

    def file_of(families: list[str]) -> str:
        return font_manager.findfont(font_manager.FontProperties(family=families))

    families = list(rcParams["font.family"])
    characters = lacking(file_of(families))
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        # Last Resort has a box for every character.
        regular = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
        if characters and regular and lacking(font.fname) != characters:
            families.append(font.name)
            characters = lacking(file_of([font.name]))
    return families, characters
