"""Row labels, each placed where it hides the least."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from lmteach.arrays import Floats
from lmteach.errors import require_count
from lmteach.plot.style import GREY, INK, as_label, font_points

MOST_LABELS = 50
# Every length here is in points. A box is its centre and its half-sizes.
Box = tuple[Floats, Floats]
DOT_RADIUS, LINE_CLEARANCE = 3.5, 1.5
GAPS = (5, 13, 22, 32, 44, 58, 74)
#: Left and right, then above and below: the first of equally good places wins.
DIRECTIONS = np.array([(-1, 0), (1, 0), *product((0, -0.5, 0.5, -1, 1), (1, -1))])
TIE: dict[str, Any] = {
    "arrowprops": {"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 2.5},
    "bbox": {"pad": 0.5, "facecolor": "none", "edgecolor": "none"},  # The tie stops at this box.
}


class Obstacles(NamedTuple):
    """What a label should keep clear of, in a panel of this `size`."""

    size: Floats
    dots: Floats
    line_points: Floats
    boxes: list[Box]


def require_labels(labels: int) -> None:
    require_count("labels", labels, 0, MOST_LABELS)


def label_rows(
    ax: Axes, x: Floats, y: Floats, names: "pd.Index[Any]", extremity: Floats, count: int
) -> None:
    """Ring the `count` most extreme rows, and write their names beside them.

    A label that cannot stand right beside its ring is tied to it by a line. Labels avoid what is
    already drawn, so they come last.
    """
    if not count:
        return
    rows = np.argsort(-extremity, kind="stable")[:count]
    ax.get_xlim()  # Asking for the limits brings them up to date.
    size = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    points = ax.transLimits.transform(np.column_stack([x, y])) * size
    # Rings get a margin, so that no label seems to be theirs.
    boxes = [(points[row], np.full(2, 4.9)) for row in rows] + text_boxes(ax, size)
    obstacles = Obstacles(size, distinct(points), points_on_lines(ax, size), boxes)
    ax.plot(x[rows], y[rows], "o", color=INK, markerfacecolor="none", markersize=4.5, mew=0.7)
    for row in rows:
        text = as_label(names[row], 20)
        half = half_size(text)
        offset = best_offset(points[row], half, obstacles)
        is_beside = offset[1] == 0 and abs(offset[0]) <= half[0] + GAPS[0]
        boxes.append((points[row] + offset, half + 1))
        ax.annotate(
            text,
            (x[row], y[row]),
            xytext=tuple(offset),
            textcoords="offset points",
            ha="center",
            va="center_baseline",
            fontsize="small",
            color=INK,
            gid="row",
            in_layout=False,
            **({} if is_beside else TIE),
        )


def half_size(text: str) -> Floats:
    font = FontProperties(size="small")
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    return np.array([width / 2 + 0.5, font_points("small") / 2])


def distinct(points: Floats) -> Floats:
    """Points rounded to a grid, without repeats. They are few, however many rows there are."""
    return pd.unique(points.round() @ [1, 1j]).view(float).reshape(-1, 2)


def text_boxes(ax: Axes, size: Floats) -> list[Box]:
    """The boxes of the text that is already in the panel."""
    corners = [ax.transAxes.inverted().transform(t.get_window_extent()) * size for t in ax.texts]
    return [(pair.mean(axis=0), np.ptp(pair, axis=0) / 2) for pair in corners]


def points_on_lines(ax: Axes, size: Floats) -> Floats:
    """Points along every line in the panel, closer together than a label is high."""
    found, to_panel = [np.empty((0, 2))], ax.transAxes.inverted()
    for line in ax.lines:
        corners = to_panel.transform(line.get_transform().transform(line.get_xydata()))
        corners = np.clip(corners[np.isfinite(corners).all(axis=1)], -1, 2) * size
        if line.get_linestyle() != "None" and len(corners) > 1:
            along = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
            steps = np.arange(0, along[-1], 2.5)
            found.append(np.column_stack([np.interp(steps, along, side) for side in corners.T]))
    return np.vstack(found)


def best_offset(point: Floats, half: Floats, obstacles: Obstacles) -> Floats:
    """The step from a point to the centre of its label, which has these half-sizes."""
    others, sizes = (np.array(part) for part in zip(*obstacles.boxes, strict=True))
    # Every tie starts inside the point's own ring, and perhaps inside a neighbour's.
    unavoidable = (np.abs(point - others) < sizes).all(axis=1).sum()
    best, lowest = np.zeros(2), np.inf
    for gap in GAPS:
        if lowest <= gap:
            break  # No place further out can cost less.
        offsets = DIRECTIONS * (half + gap)
        centres = point + offsets
        clashes = count_within(centres, others, half + sizes)
        outside = ((centres < half) | (centres > obstacles.size - half)).any(axis=1)
        hidden = count_within(centres, obstacles.dots, half + DOT_RADIUS)
        on_a_line = count_within(centres, obstacles.line_points, half + LINE_CLEARANCE) > 0
        ties = point + np.arange(20)[:, None, None, None] / 19 * offsets[:, None]
        crossed = (np.abs(ties - others) < sizes).all(axis=3).any(axis=0).sum(axis=1)
        # Worst is to cover a label or a ring, or to leave the panel. Distance matters least.
        cost = 1000 * (clashes + outside) + 50 * (crossed - unavoidable + on_a_line)
        cost = cost + 12 * np.minimum(hidden, 3) + gap
        if cost.min() < lowest:
            best, lowest = offsets[cost.argmin()], cost.min()
    return best


def count_within(centres: Floats, points: Floats, reach: Floats) -> Any:
    """For each centre, how many of the points are within reach of it in both directions."""
    near_in_x = np.abs(centres[:, :1] - points[:, 0]) < reach[..., 0]
    return (near_in_x & (np.abs(centres[:, 1:] - points[:, 1]) < reach[..., 1])).sum(axis=1)
