"""What a drawn question shows beside its text."""

from io import BytesIO

import pytest
from matplotlib.image import imread

from lmteach.practice import exhibits


def test_panels_are_lettered_on_one_scale_with_one_legend():
    drawn = {}

    def draw(axes, letter):
        drawn[letter] = axes
        axes.plot([0, ord(letter)], label="dose")

    exhibits.panels(draw, "Three lines.", x="time", y="height", letters="abc").png()
    canvas = drawn["a"].figure
    titles = [axes.get_title("left") or axes.get_title() for axes in drawn.values()]
    assert titles == ["(a)", "(b)", "(c)"]
    assert len({axes.get_ylim() for axes in drawn.values()}) == 1
    assert (canvas.get_supxlabel(), canvas.get_supylabel()) == ("time", "height")
    assert [text.get_text() for x in canvas.legends for text in x.get_texts()] == ["dose"]


EXTRAS = {
    "long ticks": lambda axes: axes.set_yticks([0, 5e6], ["none of them at all", "all"]),
    "title": lambda axes: axes.set_title("Two\nlines"),
    "legend": lambda axes: axes.legend(["dose"], loc="upper left", bbox_to_anchor=(1, 1)),
    "colour bar": lambda axes: axes.figure.colorbar(axes.collections[0]),
    "log scale": lambda axes: axes.set_xscale("log"),
}


@pytest.mark.parametrize("extra", EXTRAS.values(), ids=EXTRAS)
def test_an_instructors_figure_keeps_its_labels_inside(extra):
    def draw(figure):
        axes = figure.add_subplot(xlabel="dose", ylabel="cost")
        axes.scatter([1, 100_000], [0, 5e6])
        extra(axes)

    shades = imread(BytesIO(exhibits.figure(draw, "Two points.").png())).min(axis=2)
    assert shades[[0, -1]].min() == shades[:, [0, -1]].min() == 1
