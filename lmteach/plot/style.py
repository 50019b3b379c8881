"""The look that every figure shares: colours, axes, labels and legends."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator

from lmteach.errors import LmteachError

#: Blue, vermilion, green, pink, orange and sky blue from Okabe and Ito's palette for colour-blind
#: readers, then indigo and grey, which show on white where its yellow does not.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#777777")
BLUE, RED, GREEN = PALETTE[:3]
INK, GREY, PALE = "#222222", "#777777", "#E4E4E4"
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": (0, (4, 3)), "zorder": 1.5}

MARKERS = "o^sDvPX<>"
DASHES = ("-", "--", "-.", ":", (0, (7, 1.5)), (0, (3, 1, 1, 1, 1, 1)), (0, (2, 2)))
MOST_LEGEND_ENTRIES = 14
MOST_TICKS = 40
LETTER_WIDTH = 0.64  # The width of a digit or a wide letter, as a share of the font's size.

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#555555",
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.figsize": (6.4, 3.9),
    "font.size": 10,
    "grid.color": PALE,
    "image.cmap": "viridis",
    "legend.fontsize": "small",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
}


def use_style() -> None:
    """Give every later matplotlib figure the course's size, fonts and colours. R: `theme_set`."""
    mpl.rcParams.update(STYLE)


class Look(NamedTuple):
    """A group's colour, and the marker and dashes that identify it in black and white."""

    color: str
    marker: str
    dashes: Any


def looks(count: int, *, ordered: bool = False) -> list[Look]:
    """One look for each group. Ordered groups, and more than the palette holds, get a ramp."""
    colors: Sequence[str] = PALETTE
    if count > len(PALETTE) or (ordered and count > 3):
        colors = [to_hex(color) for color in mpl.colormaps["viridis"](np.linspace(0, 0.88, count))]
    # A ramp's lightness already tells its lines apart, and many dashed lines blur together.
    dashes = DASHES if colors is PALETTE else DASHES[:1]
    return [
        Look(colors[i], MARKERS[i % len(MARKERS)], dashes[i % len(dashes)]) for i in range(count)
    ]


def as_label(text: object, most: int = 60) -> str:
    r"""A user's text as a label: never read as mathematics, and cut in the middle if too long.

    >>> print(as_label("$5 to $10"), as_label("abcdefghij", most=7))
    \$5 to \$10 abc…hij
    """
    line = " ".join(str(text).split())
    if len(line) > most:
        keep = (most - 1) // 2
        line = f"{line[:keep]}…{line[-keep:]}"
    return line.replace("$", r"\$")


def font_points(size: str | float) -> float:
    """A font size such as "small", in points."""
    return FontProperties(size=size).get_size_in_points()


def letters_across(ax: Axes) -> float:
    """About how many small letters fit across the panel."""
    return 72 * ax.bbox.width / ax.figure.dpi / (LETTER_WIDTH * font_points("small"))


def stretched(width: float, height: float) -> tuple[float, float]:
    """A size in inches, stretched as much as the user has stretched the usual figure size."""
    usual, chosen = STYLE["figure.figsize"], mpl.rcParams["figure.figsize"]
    if list(chosen) == list(mpl.rcParamsDefault["figure.figsize"]):
        return width, height
    return width * (chosen[0] / usual[0]), height * (chosen[1] / usual[1])


def new_figure(width: float, height: float) -> Figure:
    """An empty figure, for panels and legends in any arrangement."""
    return plt.figure(figsize=stretched(width, height), layout="constrained")


def new_panels(size: tuple[float, float], count: int, columns: int, **shared: Any) -> Figure:
    """A new figure with `count` panels, which may take `sharex=` and `sharey=`."""
    figure = new_figure(*size)
    figure.subplots(math.ceil(count / columns), columns, **shared)
    for unused in figure.axes[count:]:
        unused.remove()
    for ax in figure.axes:
        axes(ax)
    return figure


def axes(ax: Axes | None, size: tuple[float, float] = STYLE["figure.figsize"]) -> Axes:
    """The caller's axes, or new ones."""
    if ax is None:
        ax = new_figure(*size).add_subplot()
    if not isinstance(ax, Axes):
        raise LmteachError(
            f"ax must be one matplotlib Axes, not {type(ax).__name__}. "
            "After fig, axes = plt.subplots(1, 2), pass ax=axes[0]."
        )
    ax.spines[["top", "right"]].set_visible(False)
    if type(ax.xaxis.get_major_locator()) is AutoLocator:  # Its own ticks crowd long numbers.
        ax.locator_params(axis="x", nbins=int(np.clip(letters_across(ax) / 6, 3, 9)))
    return ax


def dots(count: int) -> dict[str, Any]:
    """Options for `scatter`: the more points in the panel, the smaller and fainter each is."""
    if count > 5000:
        # Hard edges leave few distinct colours, which keeps the PNG small.
        return {"s": 3, "alpha": 0.3, "linewidths": 0, "antialiased": False, "rasterized": True}
    size = float(np.clip(260 / np.sqrt(max(count, 1)), 5, 30)) * font_points("medium") / 10
    return {"s": size, "alpha": 0.7 if count <= 500 else 0.45, "linewidths": 0}


def legend_key(look: Look, *, line: bool = True) -> Line2D:
    """A group's sample in a legend."""
    dashes: Any = look.dashes if line else "none"
    return Line2D([], [], color=look.color, marker=look.marker, markersize=5, linestyle=dashes)


def side_legend(ax: Axes, entries: Sequence[tuple[Any, str]], title: str | None = None) -> None:
    """A legend to the right of the axes, where it covers no data. Its text must be escaped."""
    if not entries:
        return
    if len(entries) > MOST_LEGEND_ENTRIES:
        shown = MOST_LEGEND_ENTRIES - 1
        rest = (Line2D([], [], linestyle="none"), f"and {len(entries) - shown} more")
        entries = [*entries[:shown], rest]
    ax.legend(
        *zip(*entries, strict=True),
        title=title,
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        borderaxespad=0,
        alignment="left",
        frameon=False,
        fontsize="small",
        handlelength=2.6,
        handler_map={tuple: HandlerTuple(None)},  # Several marks in one key stand side by side.
    )


def name_ticks(ax: Axes, labels: Sequence[str]) -> None:
    """Name the positions 0, 1, … of the x axis, slanted or thinned out where they would collide."""
    shown = range(0, len(labels), math.ceil(len(labels) / MOST_TICKS))
    names = [labels[i] for i in shown]
    style: dict[str, Any] = {}
    longest = max(len(line) for label in labels for line in label.split("\n"))
    if (longest + 1) * len(shown) > 1.1 * letters_across(ax):
        names = [name.replace("\n", ", ") for name in names]
        style = {"rotation": 40, "ha": "right"} if len(shown) <= 16 else {"rotation": 90}
    ax.set_xticks(shown, names, size="small" if len(shown) <= 16 else "x-small", **style)
    ax.set_xlim(-0.6, len(labels) - 0.4)


def footnote(ax: Axes, *notes: str) -> None:
    """Small print under the x label."""
    width = max(int(1.15 * letters_across(ax)), 24)
    if text := "\n".join(textwrap.fill(note, width) for note in notes if note):
        small_print = ax.annotate(text, (0.5, 0), (0, -4), ax.xaxis.label, "offset points")
        small_print.set(ha="center", va="top", size="small", color="#555555")
