import pickle

import pytest

import lmteach as lt

FIT = lt.lm("dist ~ speed", lt.load("cars"))


@pytest.mark.parametrize(
    ("result", "name", "advice"),
    [
        (FIT, "params", "use fit.coef"),
        (FIT, "plot", "lt.plot.diagnostics"),
        (FIT, "r_sqared", "Did you mean 'r_squared'"),
        (FIT.summary(), "plot", r"try \.tidy\(\)\.plot"),
        (FIT.summary(), "to_csv", r"try \.tidy\(\)\.to_csv"),
    ],
)
def test_an_unknown_attribute_gets_advice(result, name, advice):
    with pytest.raises(lt.LmteachError, match=advice):
        getattr(result, name)
    assert not hasattr(result, name)


def test_a_result_pickles():
    assert str(pickle.loads(pickle.dumps(FIT.summary()))) == str(FIT.summary())


def test_indexing_a_result_points_to_its_table(results):
    with pytest.raises(TypeError, match=r"index \.tidy\(\)"):
        results[3]["p_value"]
