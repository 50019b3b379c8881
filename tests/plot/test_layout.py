import io
import pickle
from itertools import pairwise

import matplotlib.pyplot as plt
import pytest
from numpy.testing import assert_allclose

import lmteach as lt

# matplotlib 3.10.0 calls pyparsing by old names, whose warning is of both kinds. Users see none.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::DeprecationWarning")

CHANGES = {
    "labels": lambda ax: ax.set(xlabel="a\nb\nc", ylabel="d\ne\nf", title="g\nh"),
    "log": lambda ax: ax.set_yscale("log"),
    "title": lambda ax: ax.figure.suptitle("Braking\ndistance"),
    "colour bar": lambda ax: ax.figure.colorbar(ax.collections[0], label="z"),
    "size": lambda ax: ax.figure.set_size_inches(4.5, 2.5),
}


def picture(figure, **options):
    file = io.BytesIO()
    figure.savefig(file, format="png", **options)
    file.seek(0)
    return plt.imread(file)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_later_changes_fit_in_the_figure(cars_fit, change):
    ax = lt.plot.fit(cars_fit, interval="confidence")
    change(ax)
    ax.figure.draw_without_rendering()
    everything = ax.figure.get_tightbbox()
    assert (everything.min >= 0).all() and (everything.max <= ax.figure.get_size_inches()).all()


@pytest.mark.parametrize(
    "name", ["fit", *(pytest.param(x, marks=pytest.mark.sweep) for x in ("diagnostics", "terms"))]
)
def test_a_tight_crop_cuts_nothing_off(plant_fit, name):
    figure = getattr(lt.plot, name)(plant_fit).figure
    figure.axes[-1].set(xlabel="a long label " * 9, title="a long title " * 9)
    image = picture(figure, bbox_inches="tight", dpi=60)
    assert image.min() < 0.5 and (image[[0, -1]] == 1).all() and (image[:, [0, -1]] == 1).all()


def test_the_residual_axis_has_numbers_on_both_sides_of_zero():
    ax = lt.plot.diagnostics(lt.lm("mpg ~ wt + hp", lt.load("mtcars"))).axes[0]
    ax.figure.draw_without_rendering()
    low, high = ax.get_ylim()
    ticks = [tick for tick in ax.get_yticks() if low <= tick <= high]
    assert min(ticks) < 0 < max(ticks)


def test_a_slide_sets_the_size_of_the_figure_and_of_all_its_text(plant_fit):
    lt.plot.use_style()
    plt.rcParams.update({"font.size": 16, "figure.figsize": (10, 4.5)})
    for ax in (lt.plot.fit(plant_fit), lt.plot.leverage(plant_fit)):
        ax.figure.draw_without_rendering()
        assert tuple(ax.figure.get_size_inches()) == (10, 4.5)
        assert min(text.get_size() for text in ax.findobj(plt.Text) if text.get_text()) > 13


@pytest.mark.sweep
@pytest.mark.parametrize("factor", [1e-5, 1, -7000])
def test_long_numbers_do_not_touch(factor):
    fit = lt.lm("y ~ speed", lt.load("cars").eval(f"y = {factor} * dist"))
    for figure in (lt.plot.lineup(fit), lt.plot.diagnostics(fit)):
        figure.draw_without_rendering()
        boxes = [text.get_window_extent() for text in figure.axes[-2].get_xticklabels()]
        assert len(boxes) > 1 and all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_other_formats_and_pickles(cars_fit):
    figure = lt.plot.residuals_fitted(cars_fit).figure
    before, file = picture(figure), io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg", bbox_inches="tight")
    assert all(f">{text}<" in file.getvalue() for text in ("Fitted value", "20", "40"))
    figure.savefig(io.BytesIO(), format="pdf", bbox_inches="tight")
    assert_allclose(picture(pickle.loads(pickle.dumps(figure))), before)
    assert repr(figure) == "<Figure size 640x390 with 1 Axes>"
