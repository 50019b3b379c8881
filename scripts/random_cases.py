"""Write random formulas on synthetic data as reference cases, for R to answer.

    python scripts/random_cases.py FOLDER --formulas 600 --seed 1
    Rscript tests/reference/oracle.R FOLDER/data FOLDER/cases.json
    pytest tests/reference --cases FOLDER

The oracle drops a case that R itself cannot answer. A few in a hundred then fail by design, on
the differences that docs/differences-from-r.md lists; read each before you believe it. A case that
rightly warns, as a perfect fit does, fails until its `warns` is added.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

FACTORS = ["site", "crop", "grade", "wet", "factor(dose)", "`soil type`"]
NUMBERS = ["rain", "temp.max", "höhe", "patchy", "dose"]
TRANSFORMS = [
    *("log(rain)", "sqrt(rain)", "I(rain^2)", "poly(rain, 2)", "poly(höhe, 3)", "scale(temp.max)"),
    *("I(temp.max > 15)", "abs(temp.max - 12.5)", "log(rain, base = 2)", "I(1/rain)", "rank(höhe)"),
    *("pmin(rain, 60)", "I(rain * 1e5)", "I(höhe / 1e4)", "exp(-rain/50)", "cut(rain, 3)"),
    *("I((rain - 40)^3)", "ifelse(wet, rain, 0)", "I(dose %% 2)", "round(temp.max, 1)"),
    *("I(crop == 'Oats' | rain < 30)", "I(dose %in% c(1, 10))", "relevel(factor(site), 'north')"),
    *("ordered(dose)", "poly(temp.max, 2, raw = TRUE)", "I(rain + höhe)", "as.numeric(grade)"),
    *("cut(rain, c(0, 35.5, 60, 1000))", "interaction(crop, wet)", "scale(rain, scale = FALSE)"),
    *("factor(dose, levels = c(10, 2, 1), labels = c('hi', 'mid', 'lo'))", "I(-rain^-1)"),
]
SPLINES = ["ns(rain, 3)", "bs(höhe, df = 5)", "ns(patchy, df = 2)", "bs(rain, 4, degree = 2)"]
SPLINES += ["ns(rain, knots = c(35, 60), Boundary.knots = c(20, 80))", "bs(temp.max, knots = 14)"]
RESPONSES = ["out"] * 4 + ["log(out)", "sqrt(out)", "I(out * 1e7)", "I(out / 1e5)", "I(out + 5000)"]
GRADES = ["poor", "fair", "good", "best"]


def synthetic_field(rng, n):
    field = pd.DataFrame(
        {
            "site": rng.choice(["north", "South", "east_1", "East 2"], n, p=[0.4, 0.3, 0.2, 0.1]),
            "crop": rng.choice(["barley", "Oats", "épeautre"], n),
            "grade": rng.choice(GRADES, n),
            "soil type": rng.choice(["clay", "sand"], n),
            "wet": rng.random(n) < 0.5,
            "dose": rng.choice([1, 2, 10], n),
            "rain": rng.uniform(10, 90, n).round(3),
            "temp.max": rng.normal(14, 5, n).round(3),
            "höhe": rng.gamma(4, 100, n).round(2),
            "patchy": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n).round(3)),
            "w": rng.uniform(0.2, 3, n).round(2),
            "w0": rng.integers(0, 6, n),
        }
    )
    signal = field["rain"] / 80 + 0.3 * field["wet"] + 0.2 * (field["crop"] == "Oats")
    return field.assign(out=np.exp(2 + signal + rng.normal(0, 0.25, n)).round(4))


def write_fields(rng, sizes, folder):
    """Save a synthetic table of each size, under its name, in the form that the oracle reads."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in sizes.items():
        field = synthetic_field(rng, size)
        field["wet"] = field["wet"].map({True: "TRUE", False: "FALSE"})
        field.to_csv(folder / f"{name}.csv", index=False, na_rep="NA")
    factors = {name: {"grade": {"levels": GRADES, "ordered": True}} for name in sizes}
    (folder / "factors.json").write_text(json.dumps(factors))


def lm_calls(formula, data, weights):
    """The same fit in Python and in R. `weights` is a column's name, or empty."""
    python, r = (f", weights={weights!r}", f", weights = {weights}") if weights else ("", "")
    return f"lt.lm({formula!r}, {data}{python})", f"lm({formula}, {data}{r})"


def right_side(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([FACTORS, FACTORS, NUMBERS, TRANSFORMS][rng.integers(4)])
    a, b = right_side(rng, depth - 1), right_side(rng, depth - 1)
    forms = ["{} + {}"] * 6 + ["({}) * {}", "{} * {}", "{}:{}", "({}):{}", "({})/{}", "{}/({})"]
    forms += ["({} + {})^2", "{} + {} %in% crop", "{0} * site - {1}", "{} + {} + wet"]
    return rng.choice(forms).format(a, b)


def cases_for(rng, data):
    right = right_side(rng, rng.choice([1, 1, 2, 2, 3]))
    right += rng.choice([""] * 8 + [" - 1", " + 0", " + offset(rain/20)"])
    formula = f"{rng.choice(RESPONSES)} ~ {right}"
    weights = str(rng.choice(["", "", "", "", "w", "w", "w0"]))
    plain = not weights and "offset" not in formula
    fit, model = lm_calls(formula, data, weights)
    larger, larger_model = lm_calls(f"{formula} + temp.max:höhe + I(rain^0.3)", data, weights)
    yield f"{fit}.summary()", f"summarised({model})"
    yield f"lt.anova({fit})", f"sequential(anova({model}))"
    kind, robust = rng.integers(2, 4), f"HC{rng.integers(4)}"
    extras = [
        (fit, f"printed({model})"),
        (f"{fit}.glance()", f"glanced({model})"),
        (f"{fit}.confint(0.8)", f"intervals(confint({model}, level = 0.8))"),
        (f"lt.anova({fit}, {larger})", f"compared(anova({model}, {larger_model}))"),
        (f"lt.vif({fit})", f"inflated({model})"),
        (
            f"{fit}.predict({data}.head(5), 'confidence', 0.9)",
            f"predicted(predict({model}, head({data}, 5), interval = 'confidence', level = 0.9))",
        ),
    ]
    if weights != "w0":
        extras.append((f"{fit}.influence()", f"influenced({model})"))
        extras.append((f"{fit}.tidy(vcov={robust!r})", f"robust({model}, {robust!r})"))
    if plain:
        extras += [(f"lt.anova({fit}, type={kind})", f"marginal({formula}, {data}, {kind})")] * 2
        extras.append((f"lt.boxcox({fit})", f"powered({model})"))
    for by in ("site", "grade"):
        if by in formula and "(site)" not in formula and "(grade)" not in formula:
            extras.append((f"lt.means({fit}, {by!r})", f"averaged({model}, {by!r})"))
            extras.append((f"lt.pairwise({fit}, {by!r})", f"paired({model}, {by!r})"))
    for i in rng.choice(len(extras), 3, replace=False):
        yield extras[i]


def toolkit_cases_for(rng, data):
    """Splines, tests of assumptions, dependent errors and the options of marginal means."""
    others = rng.choice(["crop", "wet", "temp.max", "patchy", "grade", *SPLINES], 2, replace=False)
    right = rng.choice(["site + {} + {}", "site * {} + {}", "{} * {} + site"]).format(*others)
    formula = f"{rng.choice(['out', 'log(out)', 'log10(out)', 'sqrt(out)'])} ~ {right} + rain"
    formula = formula.removesuffix(" + rain") if "(rain" in right else formula
    is_weighted = rng.random() < 0.3
    fit, model = lm_calls(formula, data, "w" if is_weighted else "")
    lag, kind = rng.integers(6), rng.integers(2, 4)
    grid = f"emmeans({model}, 'site', at = list(rain = 33)"
    sandwich = f"NeweyWest({model}, {lag}, prewhite = FALSE, adjust = TRUE)"
    yield f"{fit}.tidy()", f"tidied({model})"
    yield f"lt.outlier_test({fit})", f"outlying({model})"
    yield f"{fit}.dfbetas().head(6)", f"design(head(dfbetas({model}), 6))"
    yield f"{fit}.tidy(lt.newey_west({lag}))", f"with_vcov({model}, {sandwich})"
    yield (
        f"{fit}.tidy(lt.cluster({data}['höhe'] // 20))",
        f"clustered({model}, ({data}$höhe %/% 20)[as.integer(rownames(model.frame({model})))])",
    )
    yield (
        f"{fit}.predict({data}.head(5), std_error=True)",
        f"with(predict({model}, head({data}, 5), se.fit = TRUE), "
        "list(table = list(fit = unname(fit), std_error = unname(se.fit))))",
    )
    yield (
        f"lt.means({fit}, 'site', at={{'rain': 33}}, scale='response')",
        f"gridded({grid}, type = 'response'))",
    )
    yield (
        f"lt.pairwise({fit}, 'site', at={{'rain': 33}}, adjust='holm')",
        f"differenced({grid}), adjust = 'holm')",
    )
    if "crop" in right:
        within = f"differenced(emmeans({model}, ~ site | crop))"
        yield f"lt.pairwise({fit}, 'site', within='crop')", within
    if kind == 2:
        yield (
            f"lt.anova({fit}, type=2, vcov='HC1').tidy().iloc[:-1]",
            f"list(table = list(statistic = head(Anova({model}, white.adjust = 'hc1')$F, -1)))",
        )
    if not is_weighted:
        yield f"lt.bp_test({fit})", f"tested(lmtest::bptest({model}))"
        if data == "modest":  # R's exact method fails on long series.
            exact = f"lmtest::dwtest({model}, exact = TRUE, iterations = 200)"
            yield f"lt.dw_test({fit})", f"tested({exact}, 1e-5)"


def argument_parser(usage):
    parser = argparse.ArgumentParser(description=usage.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    return parser


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--formulas", type=int, default=600)
    parser.add_argument("--toolkit", action="store_true", help=toolkit_cases_for.__doc__)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    sizes = {"tiny": 14, "modest": 45, "ample": 160, "vast": 2500}
    write_fields(rng, sizes, options.folder / "data")
    cases = [
        {"group": "random", "python": python, "r": r}
        for data in rng.choice(list(sizes), options.formulas, p=[0.1, 0.3, 0.5, 0.1])
        for python, r in (toolkit_cases_for if options.toolkit else cases_for)(rng, str(data))
    ]
    (options.folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main()
