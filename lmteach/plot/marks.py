"""Marks that several plots draw: grouped points, boxes, curves, row labels and the smoother."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

from lmteach.arrays import Floats
from lmteach.errors import require_count
from lmteach.model import Model
from lmteach.plot import style
from lmteach.plot.style import GREY, INK, Look, as_label, dots, legend_key, looks, side_legend
from lmteach.plot.variables import Variable, unquoted

MOST_POINTS_ON_BOXES = 2000
MOST_BLOCKS = 400
ROBUST_PASSES = 3
MOST_LABELS = 50
DOT_RADIUS = 4  # in points, with a margin
TIE = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2.5}


def group_looks(by: Variable) -> list[Look]:
    numbers = by.values.cat.categories.dtype.kind in "iuf"
    return looks(len(by.levels), ordered=bool(by.values.cat.ordered) or numbers)


def group_entries(by: Variable, *, line: bool) -> list[tuple[Any, str]]:
    """Legend entries for the groups. Only a factor of the model has a line for each."""
    keys = [legend_key(look, line=line and bool(by.columns)) for look in group_looks(by)]
    return list(zip(keys, by.labels, strict=True)) if by.name else []


def points(ax: Axes, x: NDArray[Any], y: Floats, by: Variable) -> None:
    """Every row as a point. Small groups are drawn last, so that large ones do not bury them."""
    codes, styles = by.codes, group_looks(by)
    for group in np.argsort(-np.bincount(codes), kind="stable"):
        rows, look = codes == group, styles[group]
        ax.scatter(
            x[rows], y[rows], color=look.color, marker=look.marker, gid="data", **dots(len(y))
        )


def sticks(x: NDArray[Any], start: Floats, end: Floats) -> tuple[NDArray[Any], Floats]:
    """Vertical segments as one broken line, which draws far faster than separate ones."""
    return np.repeat(x, 3), np.column_stack([start, end, np.full(len(x), np.nan)]).ravel()


def spread(centres: Floats, width: float) -> Floats:
    """Fan out the rows that share a centre evenly, in row order, so that none hides another."""
    rows = pd.Series(centres).groupby(centres)
    share = (rows.cumcount() + 0.5) / rows.transform("size")
    return np.asarray(centres + width * (share.to_numpy() - 0.5), dtype=float)


def boxes(ax: Axes, centres: Floats, y: Floats, width: float, colors: Any) -> NDArray[np.bool_]:
    """A Tukey boxplot at each distinct centre, from left to right. Gives the rows beyond them."""
    places, box = np.unique(centres, return_inverse=True)
    values = pd.Series(y)
    quartiles = values.groupby(box).quantile(np.array([0.25, 0.5, 0.75]))
    low, median, high = quartiles.to_numpy().reshape(-1, 3).T
    reach = 1.5 * (high - low)
    beyond: NDArray[np.bool_] = (y < (low - reach)[box]) | (y > (high + reach)[box])
    within = values.mask(beyond).groupby(box)
    left, right = places - width / 2, places + width / 2
    corners = np.array([[left, low], [right, low], [right, high], [left, high]]).transpose(2, 0, 1)
    edges, faces = to_rgba_array(colors, 0.75), to_rgba_array(colors, 0.1)
    ax.add_collection(
        PolyCollection(list(corners), facecolors=faces, edgecolors=edges, lw=0.9, gid="boxes")
    )
    line: dict[str, Any] = {"colors": edges, "linewidth": 0.9, "zorder": 1}
    ax.hlines(median, left, right, gid="medians", **line)
    ax.vlines(places, within.min(), low, gid="whiskers", **line)
    ax.vlines(places, high, within.max(), gid="whiskers", **line)
    return beyond


def boxed_points(ax: Axes, across: Variable, y: Floats, groups: Variable) -> None:
    """A box for each level and group, with its rows. Past 2,000 rows, only those beyond a box."""
    width, styles = 0.8 / len(groups.levels), group_looks(groups)
    centres = dodge(across.codes, groups.codes, groups)
    examples = np.unique(centres, return_index=True)[1]
    colors = [styles[group].color for group in groups.codes[examples]]
    shown = boxes(ax, centres, y, 0.8 * width, colors) | (len(y) <= MOST_POINTS_ON_BOXES)
    some = Variable(groups.name, groups.values[shown])
    points(ax, spread(centres, 0.55 * width)[shown], y[shown], some)


def dodge(levels: Any, group: Any, groups: Variable, width: float = 0.8) -> Floats:
    """The x positions of groups that stand side by side at each level."""
    offset = (np.asarray(group) + 0.5) / len(groups.levels) - 0.5
    return np.asarray(np.asarray(levels) + width * offset, dtype=float)


def draw_curves(ax: Axes, table: pd.DataFrame, groups: Variable) -> None:
    """A curve for each group, or one dark curve where the model knows nothing of the groups."""
    if groups.columns:
        styles = group_looks(groups)
        curves = [(table[table["group"] == i], s.color, s.dashes) for i, s in enumerate(styles)]
    else:
        curves = [(table.drop_duplicates("x").sort_values("x"), INK, "-")]
    width = 1.8 if len(curves) <= 4 else 1.2
    # A white edge sets a curve off from the points of its own colour.
    halo = [withStroke(linewidth=width + 1.2, foreground="white")] if groups.columns else []
    for curve, color, dashes in curves:
        along, y = curve["x"].to_numpy(), curve["estimate"]
        ax.plot(along, y, color=color, ls=dashes, lw=width, path_effects=halo, gid="fitted")
        if "conf_low" in curve:
            low, high = curve["conf_low"], curve["conf_high"]
            ax.fill_between(along, low, high, color=color, alpha=0.15, lw=0, gid="interval")


def interval_notes(model: Model, table: pd.DataFrame, vcov: object) -> list[str]:
    """What a reader must know of the intervals in a table of estimates, if it has any."""
    if "conf_low" not in table:
        return []
    notes = ["The intervals ignore that a search selected this model"] * model.was_selected
    if (table["estimate"].notna() & table["conf_low"].isna()).any():
        notes.append("An estimate drawn with no interval has no standard error")
    return notes if vcov is None else [*notes, f"Standard errors: {as_label(vcov)}"]


def label_axes(
    ax: Axes, across: Variable, ylabel: str, groups: Variable, entries: list[tuple[Any, str]]
) -> None:
    """Name both axes and a factor's levels, and add a legend of the `entries`."""
    ax.set(xlabel=as_label(across.name), ylabel=as_label(unquoted(ylabel), 45))
    if across.is_factor:
        style.name_ticks(ax, across.labels)
    elif across.values.dtype.kind == "M":
        ax.tick_params(axis="x", labelrotation=30)  # Dates are too long to stand side by side.
    side_legend(ax, entries, as_label(groups.name, 24) or None)


def label_rows(
    ax: Axes, x: Floats, y: Floats, names: "pd.Index[Any]", extremity: Floats, count: int
) -> None:
    """Ring the `count` most extreme rows, and name each to its left or right.

    A label moves up or down to keep clear of other marks, and is then tied to its ring by a line.
    """
    require_count("labels", count, 0, MOST_LABELS)
    rows, size = np.argsort(-extremity, kind="stable")[:count], style.font_points("small")
    ax.plot(x[rows], y[rows], "o", color=INK, markerfacecolor="none", markersize=4.5, mew=0.7)
    ax.get_xlim()  # Asking for the limits brings them up to date.
    to_points = Affine2D().scale(72 / ax.figure.dpi)
    places = (ax.transData + to_points).transform(np.column_stack([x, y]))
    panel = ax.bbox.transformed(to_points)
    taken = [Bbox([place - DOT_RADIUS, place + DOT_RADIUS]) for place in places[rows]]
    taken += [text.get_window_extent().transformed(to_points) for text in ax.texts]
    strokes = (line for line in ax.lines if line.get_linestyle() != "None")
    lines = [line.get_path().transformed(line.get_transform() + to_points) for line in strokes]
    contours = (path for x in ax.collections if x.get_gid() == "cook" for path in x.get_paths())
    lines += [path.transformed(ax.transData + to_points) for path in contours]
    # Rounded and without repeats, the points are few, however many rows there are.
    others = pd.unique(places.round() @ [1, 1j]).view(float).reshape(-1, 2)

    def cost(box: Bbox, height: float) -> float:
        """Worst is to cover a label or a ring, or to leave the panel. Next is to hide a mark."""
        clashes = box.count_overlaps(taken) + (panel.count_contains(box.get_points()) < 2)
        hidden = box.padded(DOT_RADIUS).count_contains(others)
        hidden += sum(line.intersects_bbox(box, filled=False) for line in lines)
        return float(1000 * clashes + 30 * min(hidden, 3) + abs(box.y0 + size / 2 - height))

    for row in rows:
        text, place = as_label(names[row], 20), places[row]
        half = np.array([style.LETTER_WIDTH * len(text), 1]) * size / 2
        reach, rises = half[0] + DOT_RADIUS + 1, size * np.arange(-count - 3, count + 4)
        shifts = list(product((-reach, reach), rises))
        boxes = [Bbox([place + shift - half, place + shift + half]) for shift in shifts]
        best = int(np.argmin([cost(box, place[1]) for box in boxes]))
        taken.append(boxes[best].padded(1))
        tie = TIE if shifts[best][1] else None
        label = ax.annotate(text, (x[row], y[row]), shifts[best], "data", "offset points", tie)
        label.set(ha="center", va="center_baseline", size="small", gid="row", in_layout=False)
        label.set_bbox({"pad": 0.5, "facecolor": "none", "linewidth": 0})  # The tie stops here.


def lowess(x: Floats, y: Floats, span: float = 2 / 3) -> tuple[Floats, Floats]:
    """Cleveland's (1979) robust local lines, as sorted x and smoothed y. R: `lowess(delta = 0)`.

    At each x, a line is fitted to the nearest `span` of the points, the nearer ones counting for
    more. Later passes give less weight to points far from the curve. Past 400 points,
    neighbours share a block and its weight, so the cost grows only as the sort does.

    >>> x = np.arange(9.0)
    >>> lowess(x, 2 * x + 1)[1].round(6).tolist()
    [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0]
    """
    order = np.argsort(x, kind="stable")
    start, width = x[order[0]], float(np.ptp(x)) or 1.0
    u, y = (x[order] - start) / width, y[order]
    edges = np.linspace(0, len(u), min(len(u), MOST_BLOCKS) + 1).round().astype(int)
    centres = np.add.reduceat(u, edges[:-1]) / np.diff(edges)

    distance = np.abs(centres[:, None] - centres)
    neighbours = min(max(int(span * len(centres) + 1e-7), 2), len(centres))
    radius = np.partition(distance, neighbours - 1, axis=1)[:, [neighbours - 1]]
    nearness = (1 - np.minimum(distance / np.maximum(radius, 1e-12), 1) ** 3) ** 3

    powers = np.array([np.ones_like(u), u, u * u, y, u * y])
    robustness = np.ones_like(u)
    curve = np.add.reduceat(y, edges[:-1]) / np.diff(edges)
    for _ in range(ROBUST_PASSES + 1):
        sums = np.add.reduceat(powers * robustness, edges[:-1], axis=1) @ nearness.T
        has_weight = sums[0] > 0
        mean_u, mean_uu, mean_y, mean_uy = sums[1:] / np.where(has_weight, sums[0], 1)
        variance = mean_uu - mean_u**2
        slope = (mean_uy - mean_u * mean_y) / np.where(variance > 1e-6, variance, np.inf)
        curve = np.where(has_weight, mean_y + slope * (centres - mean_u), curve)
        residuals = np.abs(y - np.interp(u, centres, curve))
        far = 6 * np.median(residuals)
        if far <= 1e-7 * np.abs(y).mean():
            break
        robustness = (1 - np.minimum(residuals / far, 1) ** 2) ** 2
    return start + width * centres, curve
