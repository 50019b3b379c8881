"""A fit's numbers. Only this package and `selection` call the solver.

The rest of the library asks a `Model`. Shifts, blocks of rows and absent weights stay in here.
"""

from lmteach.model.model import Fitted, Model, Selection, model_of
from lmteach.model.rows import triangle_of

__all__ = ["Fitted", "Model", "Selection", "model_of", "triangle_of"]
