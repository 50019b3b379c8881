"""Figures that move. Each function gives a Jupyter widget, or with `static=True` a still figure.

    lt.plot.sliders.outlier()                          # sliders, as the cell's last line
    lt.plot.sliders.outlier(x=9, y=-6, static=True)    # the same picture, for a page with no kernel

The other keywords set where the sliders start. All data are synthetic and seeded, unless a
function names its data set.
"""

from lmteach.plot.sliders.flexibility import complexity, ridge, spline
from lmteach.plot.sliders.lines import beat_the_line, boxcox, interaction, leverage, outlier
from lmteach.plot.sliders.precision import collinearity, conditioning, sample_size

__all__ = [
    "beat_the_line",
    "boxcox",
    "collinearity",
    "complexity",
    "conditioning",
    "interaction",
    "leverage",
    "outlier",
    "ridge",
    "sample_size",
    "spline",
]
