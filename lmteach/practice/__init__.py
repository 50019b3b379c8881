"""Self-study: checked exercises, hints and worked solutions."""

from lmteach.practice.tutor import check, hint, solution

__all__ = ["check", "hint", "solution"]
