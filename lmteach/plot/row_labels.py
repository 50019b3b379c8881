"""Row labels, each placed where it hides the least."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from lmteach.arrays import Floats
from lmteach.errors import require_count
from lmteach.plot.style import GREY, INK, as_label, font_points

MOST_LABELS = 50
# Every length here is in points. A ring has a margin, so that no other label seems to be its own.
DOT_RADIUS, RING_RADIUS, LINE_CLEARANCE = 3.5, 4.9, 1.5
GAPS = (5, 13, 22, 32, 44, 58, 74)
#: Left and right, then above and below: the first of equally good places is chosen.
DIRECTIONS = np.array([(-1, 0), (1, 0), *product((0, -0.5, 0.5, -1, 1), (1, -1))])
LABEL: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "va": "center_baseline",
    "size": "small",
    "color": INK,
}
TIE: dict[str, Any] = {
    "arrowprops": {"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 2.5},
    "bbox": {"pad": 0.5, "facecolor": "none", "edgecolor": "none"},  # The tie stops at this box.
}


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
    to_points = Affine2D().scale(72 / ax.figure.dpi)
    points = (ax.transData + to_points).transform(np.column_stack([x, y]))
    # Rounded and without repeats, the points are few, however many rows there are.
    dots = pd.unique(points.round() @ [1, 1j]).view(float).reshape(-1, 2)
    strokes = (line for line in ax.lines if line.get_linestyle() != "None")
    lines = [line.get_path().transformed(line.get_transform() + to_points) for line in strokes]
    taken = [box_around(points[row], RING_RADIUS) for row in rows]
    taken += [text.get_window_extent().transformed(to_points) for text in ax.texts]
    panel = ax.bbox.transformed(to_points)
    ax.plot(x[rows], y[rows], "o", color=INK, markerfacecolor="none", markersize=4.5, mew=0.7)

    def cost(point: Floats, box: Bbox) -> int:
        """Worst is to cover a label or a ring, or to leave the panel. Next is to cross a line."""
        clashes = box.count_overlaps(taken) + (panel.count_contains(box.get_points()) < 2)
        tie = Path([point, box.get_points().mean(axis=0)])
        crossed = sum(tie.intersects_bbox(other) for other in taken if not other.contains(*point))
        on_a_line = any(line.intersects_bbox(box.padded(LINE_CLEARANCE), False) for line in lines)
        hidden = box.padded(DOT_RADIUS).count_contains(dots)
        return 1000 * clashes + 50 * (crossed + on_a_line) + 12 * min(hidden, 3)

    for row in rows:
        text, point = as_label(names[row], 20), points[row]
        half, offset, lowest = half_size(text), np.zeros(2), np.inf
        for gap, direction in product(GAPS, DIRECTIONS):
            if lowest <= gap:
                break  # Distance is a cost too, so no later place can be better.
            step = direction * (half + gap)
            if (total := gap + cost(point, box_around(point + step, half))) < lowest:
                offset, lowest = step, total
        taken.append(box_around(point + offset, half + 1))
        is_beside = offset[1] == 0 and abs(offset[0]) <= half[0] + GAPS[0]
        style = LABEL if is_beside else LABEL | TIE
        ax.annotate(
            text, (x[row], y[row]), (offset[0], offset[1]), gid="row", in_layout=False, **style
        )


def half_size(text: str) -> Floats:
    font = FontProperties(size="small")
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    return np.array([width / 2 + 0.5, font_points("small") / 2])


def box_around(centre: Floats, half: Floats | float) -> Bbox:
    return Bbox([centre - half, centre + half])
