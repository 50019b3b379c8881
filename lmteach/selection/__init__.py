"""Choosing a model: deleting terms, stepwise and exhaustive search, and cross-validation."""
