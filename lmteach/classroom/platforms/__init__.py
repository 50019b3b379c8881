"""The files of Canvas, Moodle, Blackboard and Brightspace.

`download` reads a bulk download, and `upload` writes the marks and the feedback that go back.
"""
