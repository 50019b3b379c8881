"""What a student handed in, read as untrusted text. Nothing here runs any of it.

`reading` finds the notebook to grade among their files, and `repair` makes it fit to run and to
show.
"""
