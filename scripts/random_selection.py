"""Write random model searches on synthetic data as reference cases, for R to answer.

    python scripts/random_selection.py FOLDER --models 400 --seed 1
    Rscript -e 'source("scripts/random_selection.R"); source("tests/reference/oracle.R")' \
        FOLDER/data FOLDER/cases.json
    pytest tests/reference --cases FOLDER -k selection

The oracle drops a case that R itself cannot answer. A few drop1 tables then differ in print, where
R shows its rounding error as the sum of squares of an aliased term. tests/reference/selection holds
the cases of `--models 25 --seed 3`. A case that rightly warns needs its `warns` added.
"""

import json

import numpy as np
from random_cases import RESPONSES, argument_parser, lm_calls, write_fields

# A model takes at most one form of each column, so that few of its terms tie exactly.
FORMS = [
    ["site"],
    ["crop"],
    ["grade", "as.numeric(grade)"],
    ["wet"],
    ["`soil type`"],
    ["dose", "factor(dose)", "log(dose)"],
    ["rain", "log(rain)", "poly(rain, 2)", "ns(rain, 3)", "cut(rain, c(0, 35.5, 60, 1000))"],
    ["temp.max", "scale(temp.max)", "bs(temp.max, df = 4)", "I(temp.max > 15)"],
    ["höhe", "poly(höhe, 3)", "I(höhe / 1e4)", "sqrt(höhe)"],
    ["patchy"],
]


def random_model(rng):
    """A formula, and one of its main effects."""
    chosen = rng.choice(len(FORMS), rng.integers(2, 8), replace=False)
    mains = [str(rng.choice(FORMS[i])) for i in chosen]
    terms = list(mains)
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        crossed = rng.choice(mains, min(len(mains), rng.choice([2, 2, 2, 3])), replace=False)
        terms.append(" * ".join(crossed))
    extra = rng.choice([""] * 6 + [" + w + I(2 * w)", " + offset(rain/20)", " - 1", " + 0"])
    return f"{rng.choice(RESPONSES)} ~ {' + '.join(terms)}{extra}", str(rng.choice(mains))


def cases_for(rng, data, rows):
    formula, main = random_model(rng)
    weights = str(rng.choice(["", "", "", "w", "w0"]))
    fit, model = lm_calls(formula, data, weights)

    if weights != "w0":  # R's AIC counts the rows of weight 0.
        yield f"lt.drop1({fit})", f"deleted({model})"

    change = rng.choice([f". ~ . - {main}", "sqrt(abs(.)) ~ .", "~ . + I(rain^0.3)", ". ~ . + 1"])
    given = f", data={data}" if "rain^" in change else ""
    yield f"{fit}.update({str(change)!r}{given}).tidy()", f"tidied(update({model}, {change}))"

    direction, criterion = rng.choice(["backward", "forward", "both"]), rng.choice(["aic", "bic"])
    keep = f", keep={main!r}" if rng.random() < 0.2 else ""
    search = f"lt.step({fit}, direction='{direction}', criterion='{criterion}'{keep})"
    in_r = f"searched({model}, '{direction}', '{criterion}'{keep})"
    yield search, f"path_of({in_r}, '{criterion}')"
    yield f"{search}.fit.tidy()", f"tidied({in_r})"

    method = rng.choice(["exhaustive", "exhaustive", "forward", "backward"])
    yield f"lt.best_subsets({fit}, method='{method}')", f"best_of_each_size({model}, '{method}')"

    count = rng.choice([3, 10, rows] if rows < 100 else [3, 10])
    folds = f", folds=np.arange({rows}) % {count}" if count < rows else ""
    yield f"lt.cross_validate({fit}{folds})", f"held_out({model}, {count})"


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--models", type=int, default=400)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    sizes = {"modest": 70, "ample": 200}
    write_fields(rng, sizes, options.folder / "data")
    cases = [
        {"group": "selection", "python": python, "r": r}
        | ({"warns": ["selection"]} if ".fit.tidy()" in python else {})
        for data in map(str, rng.choice(list(sizes), options.models))
        for python, r in cases_for(rng, data, sizes[data])
    ]
    (options.folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main()
