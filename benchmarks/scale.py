"""Import time, peak memory, and how both grow with the rows."""

import subprocess
import sys
import tracemalloc

import lmteach as lt
from benchmarks.tables import table
from benchmarks.timing import time_python

ROWS = (10_000, 100_000)
GROWING = ["m.tidy()", "str(m.summary())", "m.influence()", "m.tidy('HC3')", "m.predict(d)"]


def import_seconds(module: str) -> float:
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))


def peak_bytes(work: str, names: dict) -> int:
    tracemalloc.start()
    exec(work, names)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report_import() -> None:
    ours, peer = import_seconds("lmteach"), import_seconds("statsmodels.formula.api")
    print(f"Import: {ours:.2f} s, {ours / peer:.2f} of statsmodels.formula.api (target 0.6)\n")


def report_growth() -> None:
    print("| Fit, then | Time, 10× the rows | Memory, 10× the rows | Peak, in copies of the data |")
    print("|---|---|---|---|")
    for call in GROWING:
        work = f"m = lt.lm('y ~ .', d); {call}"
        sizes = [{"lt": lt, "d": table(name)} for name in ("tenth", "million")]
        times = [time_python(work, names) for names in sizes]
        peaks = [peak_bytes(work, names) for names in sizes]
        share = peaks[1] / (8 * table("million").size)
        print(
            f"| `{call}` | {times[1] / times[0]:.1f}× | {peaks[1] / peaks[0]:.1f}× | {share:.3f} |"
        )
    print("\nThe target for the peak of `m.tidy()` is 1.1.\n")
    work = "lt.cross_validate(lt.lm('y ~ ns(x0, 4)', d))"
    small, large = (time_python(work, {"lt": lt, "d": table(f"sparse {n}x5")}) for n in ROWS)
    print(f"Leave-one-out of a spline: {small:.3f} s on {ROWS[0]:,} rows, ", end="")
    print(f"and {large / small:.1f}× that on {ROWS[1]:,}")
