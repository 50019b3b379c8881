"""The web book: the course and its manual, turned into pages for Sphinx."""
