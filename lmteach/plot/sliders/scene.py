"""What every slider is made of. A scene draws the fixed parts once, and returns its `move`."""

import importlib.util
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from lmteach.arrays import Floats
from lmteach.errors import LmteachError
from lmteach.plot.style import BLUE, INK, axes, new_figure

SIZE = (8.0, 3.7)

#: Takes the sliders' values, updates the figure, and gives the artists that can change.
Move = Callable[..., list[Artist]]


class Slider(NamedTuple):
    """One control: the keyword that it sets, its label, and its range. Whole steps give ints."""

    name: str
    label: str
    value: float
    low: float
    high: float
    step: float


def panels(figure: Figure, count: int = 2) -> list[Axes]:
    return [axes(ax) for ax in figure.subplots(1, count)]


def headline(ax: Axes) -> Text:
    """The text above a panel, which reports its numbers."""
    return ax.set_title(" ", loc="left", fontsize="medium", color=INK)


def dot_line(ax: Axes, color: str = BLUE, marker: str = "o", **options: Any) -> Line2D:
    """Points with no data yet. A line's markers update and draw faster than a scatter's."""
    style: dict[str, Any] = {"markersize": 5.5, "markeredgewidth": 0, "alpha": 0.75} | options
    return ax.plot([], [], linestyle="none", color=color, marker=marker, **style)[0]


def legend_below(figure: Figure) -> None:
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
        scene(figure)(**{slider.name: slider.value for slider in sliders})
        return figure
    if importlib.util.find_spec("ipywidgets") is None:
        raise LmteachError("Sliders need ipywidgets: pip install ipywidgets, or pass static=True.")
    from lmteach.plot.sliders.widget import Explorer

    return Explorer(scene, sliders)
