"""The bundled data sets, and reading the learner's own files.

Start at read.py. A file becomes bytes or text (source), and a grid of cells (delimited or
workbook). We then find its header (header) and rows of data (layout), and type each column.
"""
