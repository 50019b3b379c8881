import functools

import pytest

from ..slips import Desk


@pytest.fixture(scope="session")
def desks(tmp_path_factory):
    """Gives the desk of a bundled master, by its name."""
    return functools.cache(lambda name: Desk(tmp_path_factory.mktemp(name), name))
