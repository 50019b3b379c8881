"""Tests, intervals and diagnostics computed from a fitted model."""
