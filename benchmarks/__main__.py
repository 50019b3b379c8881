"""Time lmteach and its peers in one run, and print the ratios as Markdown tables."""

import argparse
import io
import os
import platform
import sys
import tempfile
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf

import lmteach as lt
from benchmarks import scale, timing
from benchmarks.plots import PLOTS
from benchmarks.selection import SELECTION
from benchmarks.tables import FORMULAS, SHAPES, table
from benchmarks.timing import time_python, time_r
from benchmarks.work import CALLS, HEADLINE, Work

OPTIONAL_PEERS = ("pyfixest", "polars_ols")
FRESH_FIT = "m = lt.lm(f, d)"
Seconds = dict[str, float | None]


def render() -> None:
    """Draw the figure to a PNG, as Jupyter does."""
    plt.gcf().savefig(io.BytesIO(), dpi=100, bbox_inches="tight")
    plt.close("all")


def smoothed(ax, x, y) -> None:
    ax.scatter(x, y)
    ax.plot(*sm.nonparametric.lowess(y, x, delta=0.01 * np.ptp(x)).T)


def draws(name: str) -> int:
    return 1000 if name == "small" else 50


def python_names(name: str, folder: Path) -> dict:
    d = table(name)
    names = {"lt": lt, "np": np, "plt": plt, "sm": sm, "smf": smf, "sns": sns, "d": d}
    names |= {"render": render, "smoothed": smoothed}
    if name in FORMULAS:
        f, row = FORMULAS[name], d.iloc[0].to_dict()
        names |= {"f": f, "m0": lt.lm("y ~ x", d), "X": lt.model_matrix(f, d).to_numpy()}
        names |= {"B": draws(name)}
        names |= {"row": {key: row[key] for key in lt.lm(f, d).data.columns[1:]}}
        d.to_csv(names.setdefault("csv", folder / "table.csv"), index=False)
        return names
    for peer in OPTIONAL_PEERS:
        with suppress(ImportError):
            names[peer] = import_module(peer)
    if name == "million" and "polars_ols" in names:
        names["polars_d"] = import_module("polars").DataFrame(d.to_dict("series"))
    return names


def measure(works: list[Work], name: str) -> list[Seconds]:
    """For each work on one table, the seconds of lmteach and of each peer."""
    print(f"Timing on the {name} table", file=sys.stderr)
    r_setup = ""
    if name in FORMULAS:
        r_setup = f"f <- {FORMULAS[name]}; m <- lm({FORMULAS[name]}, d); m0 <- lm(y ~ x, d); "
        r_setup += f"B <- {draws(name)}; "
        r_setup += "X <- model.matrix(m); row <- as.list(d[1, all.vars(formula(m))[-1]])"
    with tempfile.TemporaryDirectory() as temporary:
        names, results = python_names(name, Path(temporary)), []
        jobs = [code for work in works for peer, code in work.peers.items() if peer[0] == "R"]
        in_r = iter(time_r(jobs, names["d"], r_setup, Path(temporary)))
        for work in works:
            seconds: Seconds = {"lmteach": time_python(work.ours, names, FRESH_FIT * bool(r_setup))}
            for peer, code in work.peers.items():
                if peer[0] == "R":
                    seconds[peer] = next(in_r)
                elif peer in OPTIONAL_PEERS and peer not in names:
                    seconds[peer] = None
                else:
                    seconds[peer] = time_python(
                        code, names, "s = smf.ols(f, d).fit()" * bool(r_setup)
                    )
            results.append(seconds)
    return results


def ratio(seconds: Seconds) -> float | None:
    peers = [time for peer, time in seconds.items() if peer != "lmteach" and time]
    return min(peers) / seconds["lmteach"] if peers else None


def milliseconds(seconds: float | None) -> str:
    return f"{float(f'{seconds * 1000:.3g}'):,g} ms" if seconds else "skipped"


def report_headline(works: list[Work]) -> None:
    print("| Work | lmteach | Peers | Ratio to the fastest | Target |\n|---|---|---|---|---|")
    for work in works:
        [seconds] = measure([work], work.tables[0])
        peers = ", ".join(f"{peer} {milliseconds(seconds[peer])}" for peer in work.peers)
        times = ratio(seconds)
        verdict = f"{times:.1f}×" if times else "none"
        if times and times < work.target:
            verdict += ", missed"
        ours = milliseconds(seconds["lmteach"])
        print(f"| {work.name} | {ours} | {peers} | {verdict} | {work.target}× |")
    print()


def report_calls(works: list[Work]) -> None:
    rows = {work.name: dict.fromkeys(SHAPES, "") for work in works}
    for shape in SHAPES:
        if chosen := [work for work in works if shape in work.tables]:
            for work, seconds in zip(chosen, measure(chosen, shape), strict=True):
                times = f"{ratio(seconds):,.1f}×" if ratio(seconds) else "peer skipped"
                rows[work.name][shape] = f"{times} ({milliseconds(seconds['lmteach'])})"
    shapes = [shape for shape in SHAPES if any(row[shape] for row in rows.values())]
    print("| Call | " + " | ".join(SHAPES[shape] for shape in shapes) + " |")
    print("|---" * (len(shapes) + 1) + "|")
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(row[shape] for shape in shapes) + " |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    help_text = "headline, selection, calls, plots, import, growth, or part of a call's name"
    parser.add_argument("only", nargs="*", help=f"{help_text} (default: all)")
    parser.add_argument(
        "--processor", action="store_true", help="time the processor, not the clock"
    )
    arguments = parser.parse_args()
    only, timing.by_processor = arguments.only, arguments.processor
    plt.switch_backend("agg")
    warnings.simplefilter("ignore")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    parts = [("headline", HEADLINE), ("selection", SELECTION), ("calls", CALLS), ("plots", PLOTS)]
    for part, works in parts:
        if only and part not in only:
            works = [work for work in works if any(word in work.name for word in only)]
        if works:
            (report_headline if part in ("headline", "selection") else report_calls)(works)
    for part, report in [("import", scale.report_import), ("growth", scale.report_growth)]:
        if part in (only or [part]):
            report()


if __name__ == "__main__":
    main()
