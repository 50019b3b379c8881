"""What every slider is made of.

A scene is a function that draws the fixed parts of a figure, and returns its `move`. That takes the
sliders' values, and draws the other parts and the headlines. A widget erases those between moves.
"""

import importlib.util
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from lmteach.arrays import Floats
from lmteach.errors import LmteachError
from lmteach.plot.style import BLUE, INK, RED, axes, new_figure

SIZE = (8.0, 3.7)

Move = Callable[..., None]


class Slider(NamedTuple):
    """One control: the keyword that it sets, its label, and its range. Whole steps give ints."""

    name: str
    label: str
    value: float
    low: float
    high: float
    step: float


def panels(figure: Figure, widths: tuple[int, ...] = (1, 1)) -> list[Axes]:
    return [axes(ax) for ax in figure.subplots(1, len(widths), width_ratios=widths)]


def headline(ax: Axes, text: str) -> Text:
    """The text above a panel, which reports its numbers."""
    return ax.set_title(text, loc="left", fontsize="medium", color=INK)


def points(ax: Axes, x: Any, y: Any, color: str = BLUE, marker: str = "o", **options: Any) -> None:
    """Data points. A line's markers draw faster than a scatter's."""
    style: dict[str, Any] = {"ms": 5.5, "mew": 0, "alpha": 0.75} | options
    ax.plot(x, y, linestyle="none", color=color, marker=marker, **style)


def diamonds(ax: Axes, x: Any, y: Any, color: str = RED, ms: float = 8, **options: Any) -> None:
    """The marks that show where the sliders stand."""
    points(ax, x, y, color, "D", ms=ms, alpha=1, **options)


def first_frame(figure: Figure, move: Move, sliders: list[Slider]) -> None:
    """Draw the sliders' starting values, and a legend of everything that has a label."""
    move(**{s.name: int(s.value) if isinstance(s.step, int) else s.value for s in sliders})
    if any(ax.get_legend_handles_labels()[0] for ax in figure.axes):
        figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")


def standardise(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std(ddof=1), dtype=float)


def signed(value: float, digits: int = 2) -> str:
    """A rounded number with a true minus sign, and never −0."""
    return f"{value:z.{digits}f}".replace("-", "−")


def present(scene: Callable[[Figure], Move], sliders: list[Slider], static: bool) -> Any:
    """The scene as a widget, or as an ordinary figure."""
    for name, _, value, low, high, step in sliders:
        whole = isinstance(step, int)
        if not (isinstance(value, Real) and low <= value <= high) or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            raise LmteachError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}.")
    if static:
        figure = new_figure(*SIZE)
        first_frame(figure, scene(figure), sliders)
        return figure
    if importlib.util.find_spec("ipywidgets") is None:
        raise LmteachError("Sliders need ipywidgets: pip install ipywidgets, or pass static=True.")
    from lmteach.plot.sliders.widget import Explorer

    return Explorer(scene, sliders)
