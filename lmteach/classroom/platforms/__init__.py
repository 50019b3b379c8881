"""The files of Canvas, Moodle, Blackboard and Brightspace.

`download` reads a bulk download, `owners` finds whose each item is, and `upload` writes the marks
and the feedback that go back.
"""
