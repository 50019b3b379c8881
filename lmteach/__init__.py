"""Linear models with R's answers, in R's words."""

from lmteach.errors import LmteachError, LmteachWarning

__all__ = ["LmteachError", "LmteachWarning"]
