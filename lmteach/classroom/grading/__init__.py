"""Automatic marks, and what the instructor is told about them.

`assess` takes one submission to its marks, with `marking` for each answer, and `doubts` for what
a marker should check. `formgrader_notebook` shows that work to the marker.
"""
