import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.lines import Line2D

import lmteach as lt

mpl.use("Agg")


@pytest.fixture(autouse=True)
def clean_figures():
    with mpl.rc_context():
        yield
    plt.close("all")


@pytest.fixture
def drawn():
    """The coordinates of each artist with a given id, in axes or in a whole figure."""

    def coordinates(artist):
        match artist:
            case Line2D():
                return artist.get_xydata()
            case PathCollection():
                return np.asarray(artist.get_offsets())
            case LineCollection():
                return np.array(artist.get_segments())
            case PolyCollection():
                return np.array([path.vertices for path in artist.get_paths()])

    return lambda where, gid: [coordinates(a) for a in where.findobj(lambda a: a.get_gid() == gid)]


@pytest.fixture
def cars_fit():
    return lt.lm("dist ~ speed", lt.load("cars"))


@pytest.fixture
def weighted_fit():
    """Unequal weights, with the first row left out by a weight of zero."""
    return lt.lm("mpg ~ wt + hp", lt.load("mtcars"), weights=np.arange(32) / 10)
