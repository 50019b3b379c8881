"""Choosing a model, and judging the choice.

`step` chooses terms and `best_subsets` chooses columns. Each gives a fit that records its search in
`Model.selection`, so that tests can say that they ignore it and `cross_validate` can repeat it.
"""
