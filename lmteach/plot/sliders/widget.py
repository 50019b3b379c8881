"""A scene under Jupyter's sliders."""

import io
from collections.abc import Callable
from typing import Any, cast

import ipywidgets  # type: ignore[import-untyped,unused-ignore]
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imsave

from lmteach.plot.sliders.scene import SIZE, Scene, Slider, headline


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    """Sliders above a picture. `controls` holds them by keyword, and `figure` is what is drawn.

    The axes, ticks and labels are drawn once. A move paints only what changes over a copy of them.
    """

    def __init__(self, scene: Scene, move: Callable[..., None], fixed: set[Artist]) -> None:
        self.figure, self.move, self.fixed = scene.figure, move, fixed
        self.canvas = cast(Any, FigureCanvasAgg(self.figure))  # Its methods have no annotations.
        self.controls = {slider.name: control(slider) for slider in scene.sliders}
        self.canvas.draw()
        self.figure.set_layout_engine("none")
        self.headlines = [headline(ax, "") for ax in self.figure.axes]
        self.erase()
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)
        self.image = ipywidgets.Image(
            format="png", layout={"width": "100%", "max_width": f"{100 * SIZE[0]:.0f}px"}
        )
        self.redraw()
        for slider in self.controls.values():
            slider.observe(self.redraw, names="value")
        row = ipywidgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__([row, self.image])

    def moving(self) -> list[Artist]:
        """What the latest move drew, from the back to the front."""
        drawn = [x for ax in self.figure.axes for x in ax.get_children() if x not in self.fixed]
        return sorted(drawn, key=Artist.get_zorder)

    def erase(self) -> None:
        for artist in self.moving():
            artist.remove()

    def redraw(self, change: object = None) -> None:
        """Show the picture for the sliders' present values."""
        self.erase()
        self.move(**{name: slider.value for name, slider in self.controls.items()})
        self.canvas.restore_region(self.background)
        for artist in self.moving() + self.headlines:
            self.figure.draw_artist(artist)
        png = io.BytesIO()
        imsave(png, np.asarray(self.canvas.buffer_rgba()), pil_kwargs={"compress_level": 2})
        self.image.value = png.getvalue()

    def __repr__(self) -> str:
        labels = ", ".join(slider.description for slider in self.controls.values())
        return f"Run this cell in Jupyter to get the sliders: {labels}."


def control(slider: Slider) -> ipywidgets.Widget:
    whole = isinstance(slider.step, int)
    return (ipywidgets.IntSlider if whole else ipywidgets.FloatSlider)(
        value=slider.value,
        min=slider.low,
        max=slider.high,
        step=slider.step,
        description=slider.label,
        readout_format="d" if whole else ".2f",
        style={"description_width": "initial"},
        layout={"width": "380px"},
    )
