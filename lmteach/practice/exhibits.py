"""What a drawn question can show beside its text: tables, matrices and figures."""

import functools
import io
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lmteach.display.blocks import Equation, Matrix, Picture, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def table(columns: Mapping[str, Sequence[Any]], rows: Sequence[str] = ()) -> Table:
    """Columns by their headings. Text such as "?" stays as it is, and None leaves a blank.

    Each number is shown in full, so round it when it is drawn. The numbers of a column get the same
    number of decimals.

    >>> table({"Df": [2, None], "F": [1.5, 0.25]}, ["diet", "sex"]).cells
    [('2', '1.50'), ('', '0.25')]
    """
    cells = list(zip(*map(_column, columns.values()), strict=True))
    return Table(list(columns), list(rows) or [""] * len(cells), cells)


def _column(values: Sequence[Any]) -> list[str]:
    numbers = [float(x) for x in values if not isinstance(x, str | None)]
    decimals = next((k for k in range(9) if all(round(x, k) == x for x in numbers)), None)
    if decimals is None:
        raise ValueError(f"Round the numbers of a table, so that what is shown is used: {numbers}")
    return [(x or "") if isinstance(x, str | None) else f"{x:z.{decimals}f}" for x in values]


def matrices(**named: Any) -> Equation:
    r"""Matrices side by side, each after its name, as in X = […], y = […]. A vector is a column."""
    parts: list[str | Matrix] = []
    for name, values in named.items():
        rows = [row if hasattr(row, "__len__") else [row] for row in values]
        cells = list(zip(*map(_column, zip(*rows, strict=True)), strict=True))
        parts += [rf"\qquad {name} =" if parts else f"{name} =", Matrix(cells)]
    return Equation(*parts)


def figure(
    draw: "Callable[[Figure], object]", description: str, size: tuple[float, float] = (5, 3)
) -> Picture:
    """A figure that `draw` fills in, once it is needed. `description` must not give the answer."""

    # It is slow to draw, and goes in several of an exam's files.
    return Picture(functools.cache(lambda: _png(draw, size)), description)


def _png(draw: "Callable[[Figure], object]", size: tuple[float, float]) -> bytes:
    import matplotlib as mpl
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.ticker import AutoLocator
    from matplotlib.transforms import Bbox

    from lmteach.plot.style import STYLE

    dpi = mpl.rcParams["savefig.dpi"]
    # A title at a fixed height needs no measuring, and `savefig` would draw everything twice.
    with mpl.rc_context(STYLE | {"axes.titley": 1}), io.BytesIO() as file:
        agg = FigureCanvasAgg(canvas := Figure(size, None if dpi == "figure" else dpi))
        draw(canvas)
        for axes in canvas.axes:
            axes.spines[:].set_in_layout(False)  # They need no room, and are slow to measure.
            for axis in (axes.xaxis, axes.yaxis):
                if isinstance(locator := axis.get_major_locator(), AutoLocator):
                    # Ticks take most of the time. Keep about five, as R does, and none unseen.
                    locator.set_params(nbins=min(5, max(1, axis.get_tick_space())))
                    low, high = sorted(axis.get_view_interval())
                    axis.set_ticks([x for x in locator() if low <= x <= high])
        # A lone plot is measured once, where the layout engine would do it twice.
        if len(canvas.axes) == 1 and canvas.get_children() == [canvas.patch, axes]:
            canvas.set_layout_engine("none")
            whole = axes.get_tightbbox(for_layout_only=True) or axes.bbox
            room = canvas.bbox.padded(-canvas.dpi / 18).get_points()
            corners = room + axes.bbox.get_points() - whole.get_points()
            axes.set_position(Bbox(corners / canvas.bbox.size))
        agg.print_png(file, metadata={"Software": None})  # type: ignore[no-untyped-call]
        return file.getvalue()


def panels(
    draw: "Callable[[Axes, str], object]",
    description: str,
    *,
    x: str = "",
    y: str = "",
    letters: str = "abcd",
) -> Picture:
    """A row of lettered plots on one vertical scale. `draw` fills in the axes of one letter.

    `x` and `y` name the axes of them all. Whatever `draw` gives a label goes in one legend.
    """

    def draw_row(canvas: "Figure") -> None:
        row = canvas.subplots(1, len(letters), sharey=True, squeeze=False)[0]
        for axes, letter in zip(row, letters, strict=True):
            draw(axes, letter)
            axes.set_title(f"({letter})")
        canvas.supxlabel(x, fontsize=10)
        canvas.supylabel(y, fontsize=10)
        handles, labels = row[0].get_legend_handles_labels()
        if labels:
            canvas.legend(handles, labels, loc="outside upper center", ncols=len(labels))

    return figure(draw_row, description, (6.4, 2.6))
