"""Assignments in which each student has their own data, released and graded on nbgrader.

These five names are what an assignment's notebook uses. None of them needs nbgrader.
`author` holds the master's side of them, `student` the student's, and `data_files` the format of
the data that pass between the two.

Each command of `lmteach course` starts in one file: `init`, `release`, `collect`, `grade`,
`enrol` (rename and confirm), `exam/command` or `slides/command`. `master` reads the instructor's
notebook, and works out its answers for one student's data. `guard` keeps nbgrader's
converters away from it.

A student's work passes through the folders in this order:

- `platforms/` files a learning platform's download by student, and later writes its upload.
- `submission/` finds the notebook among their files, and repairs it without running it.
- `runner/` runs it in a sandbox.
- `grading/` turns the answers into automatic marks, and says what a marker should look at.
- `follow_through/` credits answers that are right given the student's own earlier slips.
- `ledger/` adds the marks given by hand, in formgrader or in grades.csv.
- `pages/` writes the feedback and the class overview.
"""

from lmteach.classroom.author import Mistake, expect, recipe
from lmteach.classroom.student import my_data, show_answers

__all__ = ["Mistake", "expect", "my_data", "recipe", "show_answers"]
