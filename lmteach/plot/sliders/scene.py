"""What every slider is made of.

A slider's function draws the fixed parts of a figure, and defines a `move`. That takes the sliders'
values, and draws the other parts and the headlines. A widget erases those between moves.
"""

import importlib.util
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from lmteach.errors import LmteachError
from lmteach.plot.style import BLUE, INK, RED, axes, new_figure, stretched

SIZE = (8.0, 3.7)
DPI = 130


class Slider(NamedTuple):
    """One control: the keyword that it sets, its label, and its range. Whole steps give ints."""

    name: str
    label: str
    value: float
    low: float
    high: float
    step: float


class Scene:
    """A figure and its sliders, to be shown as a widget, or with `static` as an ordinary figure."""

    def __init__(self, static: bool, *sliders: Slider) -> None:
        for name, _, value, low, high, step in sliders:
            whole = isinstance(step, int)
            if not (isinstance(value, Real) and low <= value <= high) or (whole and value % 1):
                kind = "a whole number" if whole else "a number"
                raise LmteachError(f"{name} must be {kind} from {low} to {high}, not {value!r}.")
        if not static and importlib.util.find_spec("ipywidgets") is None:
            raise LmteachError("Sliders need ipywidgets. Install it, or pass static=True.")
        self.static, self.sliders = static, sliders
        # A widget's figure is not pyplot's, so the notebook neither shows it again nor closes it.
        self.figure = new_figure(*SIZE) if static else Figure(stretched(*SIZE), DPI)
        self.figure.set_layout_engine("constrained")

    def panels(self, widths: tuple[int, ...] = (1, 1)) -> list[Axes]:
        return [axes(ax) for ax in self.figure.subplots(1, len(widths), width_ratios=widths)]

    def show(self, move: Callable[..., None]) -> Any:
        """Draw the sliders' starting values, and a legend of everything that has a label."""
        fixed = {artist for ax in self.figure.axes for artist in ax.get_children()}
        move(**{s.name: int(s.value) if isinstance(s.step, int) else s.value for s in self.sliders})
        if any(ax.get_legend_handles_labels()[0] for ax in self.figure.axes):
            self.figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")
        if self.static:
            return self.figure
        from lmteach.plot.sliders.widget import Explorer

        return Explorer(self, move, fixed)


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


def signed(value: float, digits: int = 2) -> str:
    """A rounded number with a true minus sign, and never −0."""
    return f"{value:z.{digits}f}".replace("-", "−")
