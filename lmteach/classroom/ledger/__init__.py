"""Marks given by hand, and how they join the automatic ones.

`accounts` keeps every mark with the work that it was given for, and `results` works out what
counts. `posting` exchanges marks with formgrader, and `sheet` with grades.csv.
"""
