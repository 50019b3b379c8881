"""The bundled data sets, and reading the learner's own files."""
