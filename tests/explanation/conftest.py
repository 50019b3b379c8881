import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def data():
    """Synthetic and unbalanced, with a zero weight, a missing value and an empty cell of a by h."""
    rng, n = np.random.default_rng(7), 90
    table = pd.DataFrame(
        {
            "a": rng.choice(["a1", "a2", "a3"], n),
            "b": rng.choice(["b1", "b2"], n),
            "x": rng.uniform(1, 9, n).round(2),
            "z": rng.uniform(1, 5, n).round(2),
            "w": np.append(0, rng.uniform(0.5, 3, n - 1).round(1)),
            "gappy": np.append(rng.normal(size=n - 1), np.nan),
        }
    )
    table["h"] = np.where(table.a == "a3", "h1", rng.choice(["h1", "h2"], n))
    table["twice"] = 2 * table.x
    return table.assign(y=np.exp(0.1 * table.x + rng.normal(1, 0.4, n)))
