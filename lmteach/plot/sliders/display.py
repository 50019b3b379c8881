"""Showing a scene: under sliders, or as a still figure."""

import importlib.util
from collections.abc import Callable
from numbers import Real
from typing import Any

from matplotlib.figure import Figure

from lmteach.errors import LmteachError
from lmteach.plot.sliders.scene import SIZE, Move, Slider
from lmteach.plot.style import new_figure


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
