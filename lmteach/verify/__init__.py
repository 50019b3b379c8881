"""Holding a notebook to its stored outputs, and its prose to those outputs."""
