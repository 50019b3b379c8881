"""The exercises: one module for each chapter, imported when it is first asked for."""
