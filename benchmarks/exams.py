"""Time an export to Moodle beside R/exams, on the same two questions written for each.

    python -m benchmarks.exams [VARIANTS]

Each is the least processor time of three exports, from the questions' source to the file on disk.
R's includes pandoc's. Neither includes starting the language or loading its libraries.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.timing import RSCRIPT
from lmteach.classroom.course import Course
from lmteach.classroom.exam.command import exam
from lmteach.classroom.init import init

QUESTIONS = Path(__file__).with_name("exam_questions")
#: Our question, R's, and how many times as fast ours should be.
WORKS = {
    "Without figures": ("D10.101", "table.Rmd", 4),
    "With a figure": ("D1.101", "figure.Rmd", 2),
}
RUNS = 3
IN_R = """
library(exams)
export <- function() exams2moodle("{file}", n = {variants}, name = "pool", dir = ".")
cat("\\n", min(replicate({runs}, sum(summary(system.time(export()))[1:2]))))
"""


def time_ours(course: Course, id: str, variants: int) -> float:
    seconds = []
    for run in range(RUNS):
        began = time.process_time()
        exam(course, f"{id}-{run}", questions=id, format="moodle", variants=variants)
        seconds.append(time.process_time() - began)
    require_variants(course.root / "exams" / f"{id}-0" / "moodle.xml", variants)
    return min(seconds)


def time_theirs(folder: Path, file: str, variants: int) -> float:
    code = IN_R.format(file=file, variants=variants, runs=RUNS)
    done = subprocess.run([RSCRIPT, "-e", code], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"R/exams failed:\n{done.stderr}")
    require_variants(folder / "pool.xml", variants)
    return float(done.stdout.split()[-1])


def require_variants(path: Path, variants: int) -> None:
    if (found := path.read_bytes().count(b"<questiontext")) != variants:
        raise RuntimeError(f"{path} has {found} questions, not {variants}.")


def has_r_exams() -> bool:
    check = "library(exams); stopifnot(rmarkdown::pandoc_available())"
    return (
        bool(RSCRIPT) and not subprocess.run([RSCRIPT, "-e", check], capture_output=True).returncode
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("variants", nargs="?", type=int, default=50)
    variants, has_peer = parser.parse_args().variants, has_r_exams()
    print(
        f"| Moodle export, for each of {variants} variants | lmteach | R/exams | Ratio | Target |"
    )
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(QUESTIONS, folder, dirs_exist_ok=True)
        init(folder)
        for name, (id, file, target) in WORKS.items():
            ours, peer, verdict = time_ours(Course(folder), id, variants), "skipped", "none"
            if has_peer:
                theirs = time_theirs(folder, file, variants)
                peer, verdict = f"{1000 * theirs / variants:.1f} ms", f"{theirs / ours:.1f}×"
                verdict += ", missed" if theirs / ours < target else ""
            print(f"| {name} | {1000 * ours / variants:.1f} ms | {peer} | {verdict} | {target}× |")
    if not has_peer:
        print("\nR/exams was skipped. It needs Rscript, the R package exams, and pandoc.")


if __name__ == "__main__":
    main()
