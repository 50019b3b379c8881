"""Assignments in which each student has their own data, released and graded on nbgrader.

These five names are what an assignment's notebook uses. None of them needs nbgrader.
"""

from lmteach.classroom.author import Mistake, expect, recipe
from lmteach.classroom.student import my_data, show_answers

__all__ = ["Mistake", "expect", "my_data", "recipe", "show_answers"]
