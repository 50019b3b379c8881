"""Makes the folder notebooks/answers importable, as in `lmteach.answers.ch05.exercises`.

The grading sandbox has this folder without the notebooks, which hold the assignments' solutions.
"""

from lmteach.files import shipped_folder

__path__ = [str(shipped_folder("notebooks") / "answers")]
