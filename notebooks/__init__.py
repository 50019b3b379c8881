"""The lessons, installed as `lmteach.notebooks`."""
