"""Timing one piece of work, in Python or in R, by the same rule: the best of repeated runs."""

import json
import math
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd

SECONDS_EACH = 1.0
by_processor = False  # Time the processor and not the clock, for a machine that is busy.
RSCRIPT = shutil.which("Rscript")


def time_python(work: str, names: dict, setup: str = "") -> float:
    """`setup` runs untimed before every run, so nothing that a fit caches is reused."""
    work_code, setup_code = (compile(code, "<benchmark>", "exec") for code in (work, setup))
    now = time.process_time if by_processor else time.perf_counter
    best, runs, deadline = math.inf, 0, time.perf_counter() + SECONDS_EACH
    while runs < (1 if math.inf > best > 3 else 3) or time.perf_counter() < deadline:
        exec(setup_code, names)
        began = now()
        exec(work_code, names)
        best, runs = min(best, now() - began), runs + 1
    return best


def time_r(jobs: list[str], table: pd.DataFrame, setup: str, folder: Path) -> list[float | None]:
    """Seconds for each job in one R session, with `table` as `d`. None where R could not run it."""
    if not (RSCRIPT and jobs):
        return [None] * len(jobs)
    numeric = table.select_dtypes("number")
    numeric.to_numpy(float).T.tofile(folder / "numbers")
    table.drop(columns=numeric.columns).assign(row=0).to_csv(folder / "text.csv", index=False)
    plan = {"names": list(table), "numeric": list(numeric), "setup": setup, "jobs": jobs}
    plan |= {"seconds": SECONDS_EACH, "by_processor": by_processor}
    (folder / "plan.json").write_text(json.dumps(plan))
    script = Path(__file__).with_name("timing.R")
    if subprocess.run([RSCRIPT, script], cwd=folder).returncode:
        return [None] * len(jobs)
    return json.loads((folder / "seconds.json").read_text())
