"""Marks given by hand, and how they join the automatic ones.

`accounts` keeps every mark with the work that it was given for, and `entry` works out what counts.
`posting` exchanges marks with formgrader. `sheet` writes grades.csv, and `sheet_edits` takes in
what was typed there. `results` holds each student's status.
"""
