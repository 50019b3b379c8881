import io
from itertools import pairwise

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import is_math_text
from matplotlib.text import Text

import lmteach as lt

ONE_PANEL = {
    "design": (),
    "fit": (),
    "residuals": (),
    "arrows": (),
    "interaction": ("tension", "wool"),
    "residuals_fitted": (),
    "qq": (),
    "scale_location": (),
    "leverage": (),
    "added_variable": ("wool",),
    "coefficients": (),
    "boxcox": (),
    "terms": ("wool",),
    "means": ("tension",),
    "pairwise": ("tension",),
}
# matplotlib reports a layout that does not fit as a warning.
# matplotlib 3.10.0 itself calls names that pyparsing has since deprecated.
pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::pyparsing.PyparsingDeprecationWarning"
)


def png(drawing):
    file = io.BytesIO()
    drawing.figure.savefig(file, format="png", dpi=100)
    return file.getvalue()


def test_use_style_sets_the_palette():
    lt.plot.use_style()
    assert tuple(mpl.rcParams["axes.prop_cycle"].by_key()["color"]) == lt.plot.PALETTE


@pytest.mark.parametrize(("name", "arguments"), ONE_PANEL.items())
def test_a_plot_draws_on_the_given_axes_and_changes_nothing_else(name, arguments):
    fit = lt.lm("breaks ~ wool * tension", lt.load("warpbreaks"))
    figure, (ax, other) = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
    settings = dict(mpl.rcParams)
    assert getattr(lt.plot, name)(fit, *arguments, ax=ax) is ax
    assert ax.get_xlabel() and ax.get_ylabel() and not other.has_data()
    assert plt.get_fignums() == [figure.number] and dict(mpl.rcParams) == settings
    if ax.get_legend():
        figure.draw_without_rendering()
        assert ax.get_legend().get_window_extent().x0 > ax.bbox.x1


@pytest.mark.parametrize(
    ("name", "arguments"), [*ONE_PANEL.items(), ("diagnostics", ()), ("lineup", ())]
)
def test_a_formula_in_place_of_a_fit_is_refused_with_no_empty_figure(name, arguments):
    with pytest.raises(lt.LmteachError, match="fit"):
        getattr(lt.plot, name)("y ~ x", *arguments)
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    "name", ["fit", "residuals", "design", "coefficients", "diagnostics", "terms", "means"]
)
def test_users_text_is_never_mathematics(name):
    data = pd.DataFrame(
        {"$y_$": [1, 3, 2, 6, 4, 9, 5, 5, 8], "$x^$": range(9), "_g": ["_a", "$5^^$", "<b>"] * 3},
        index=[f"${i}__$" for i in range(9)],
    )
    drawing = getattr(lt.plot, name)(lt.lm("`$y_$` ~ `$x^$` + `_g`", data))
    png(drawing)
    texts = [text.get_text() for text in drawing.findobj(Text)]
    assert any("\\$" in text for text in texts) and not any(map(is_math_text, texts))
    if name == "fit":
        assert {"_a", "<b>", "_g"} <= set(texts)


@pytest.mark.parametrize("levels", [20, pytest.param(120, marks=pytest.mark.sweep)])
def test_many_levels_and_long_names_still_fit(levels):
    rng = np.random.default_rng(0)
    names = [f"{'a very long name ' * 9}{i}" for i in range(levels)] * 3
    data = {"y": rng.normal(size=3 * levels), "x": rng.normal(size=3 * levels), "g": names}
    fit = lt.lm("y ~ x + g", data)
    for ax in (
        lt.plot.fit(fit),
        lt.plot.fit(fit, "g"),
        lt.plot.design(fit),
        lt.plot.coefficients(fit),
    ):
        png(ax)
        assert ax.get_position().width > 0.45 and ax.get_position().height > 0.45
    assert lt.plot.fit(fit).get_legend().get_texts()[-1].get_text() == f"and {levels - 13} more"


def test_figures_repeat_exactly():
    fit = lt.lm("weight ~ feed", lt.load("chickwts"))
    assert png(lt.plot.fit(fit)) == png(lt.plot.fit(fit))


def test_every_diamond_is_drawn_in_a_small_file(drawn):
    ax = lt.plot.fit(lt.lm("log(price) ~ log(carat) + clarity", lt.load("diamonds")))
    assert sum(map(len, drawn(ax, "data"))) == 53_940
    assert len(png(ax)) < 130_000


@pytest.mark.parametrize("width", [2.6, 3.2])
@pytest.mark.parametrize("ends", [(10_000, 90_000), (0, 26_000), (20_000, 180_000)])
def test_long_numbers_do_not_collide_in_the_users_narrow_panel(ends, width):
    fit = lt.lm("y ~ x", {"x": np.linspace(*ends, 5), "y": [1, 3, 2, 5, 4]})
    figure = plt.figure(figsize=(2 * width, 2))
    ax = lt.plot.fit(fit, ax=figure.add_axes((0.25, 0.3, 0.5, 0.6)))
    figure.canvas.draw()
    low, high = ax.get_xlim()
    labels = [text for text in ax.get_xticklabels() if low <= text.get_position()[0] <= high]
    boxes = [label.get_window_extent() for label in labels]
    assert len(boxes) > 1
    assert all(left.x1 + 2 < right.x0 for left, right in pairwise(boxes))
