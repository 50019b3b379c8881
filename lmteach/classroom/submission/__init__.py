"""What a student handed in, read as untrusted text. Nothing here runs any of it.

`files` lists their folder, `choose_notebook` picks the notebook to grade, and `cells` reads it.
`repair` makes it fit to run and to show. `student_code` reads its Python.
"""
