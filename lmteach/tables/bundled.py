"""The data sets that ship with the course. data/README.md gives their origins and units."""

import json

import pandas as pd

from lmteach.errors import LmteachError, suggestion
from lmteach.files import shipped_folder

DESCRIPTIONS = {
    "airquality": "Daily ozone and weather in New York, 1973",
    "ames": "Prices and features of houses sold in Ames, Iowa",
    "anscombe": "Four constructed sets with one regression line",
    "cars": "Speed and stopping distance of 1920s cars",
    "caschools": "Test scores and class size in California's districts",
    "chickwts": "Weight of chicks on six feeds",
    "davis": "Measured and reported height and weight",
    "diamonds": "Price, size and grade of diamonds",
    "gapminder": "Life expectancy and income by country, 1952 to 2007",
    "huron": "Yearly level of Lake Huron, 1875 to 1972",
    "longley": "Collinear US economic series, 1947 to 1962",
    "mammals": "Body and brain weight of land mammals",
    "mcycle": "Head acceleration in a simulated motorcycle crash",
    "meats": "Infrared spectra and fat content of meat",
    "mice": "Synthetic: weight of mice on two diets",
    "moore": "Conformity by partner's status, unbalanced",
    "mtcars": "Fuel use and design of 1973-74 cars",
    "npk": "Yield of peas under three fertilisers, in blocks",
    "penguins": "Body measurements of three penguin species",
    "pollen": "Synthetic: weekly pollen counts",
    "prestige": "Prestige, pay and education of Canadian jobs",
    "resumes": "Call-backs to fictitious job applications",
    "sleepstudy": "Reaction time over days of little sleep",
    "spider": "Synthetic: friction of a spider's leg pairs",
    "star": "Kindergarten scores in a class-size experiment",
    "survey": "Hand span, height and habits of students",
    "toothgrowth": "Tooth cells of guinea pigs given vitamin C",
    "trees": "Diameter, height and volume of cherry trees",
    "warpbreaks": "Breaks in yarn by wool and tension",
    "whiteside": "Gas used by a house, before and after insulation",
}


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a bundled data set, with its factors set: R's `data()`.

    >>> import lmteach as lt
    >>> list(lt.load("warpbreaks")["tension"].cat.categories)
    ['L', 'M', 'H']
    """
    # R spells some with capitals, such as ToothGrowth.
    if not isinstance(name, str) or name.lower() not in DESCRIPTIONS:
        raise LmteachError(
            f"There is no bundled data set called {name!r}. "
            f"{suggestion(name, DESCRIPTIONS, 'data sets')} "
            "datasets() describes them all, and read_table() reads a file of your own."
        )
    name, folder = name.lower(), shipped_folder("data")
    factors = json.loads((folder / "factors.json").read_bytes()).get(name, {})
    dtypes = {
        column: pd.CategoricalDtype(factor["levels"], factor["ordered"])
        for column, factor in factors.items()
    }
    with (folder / f"{name}.csv").open("rb") as file:
        # Only NA is missing: the survey has a level called None.
        return pd.read_csv(file, dtype=dtypes, keep_default_na=False, na_values=["NA"])


def datasets() -> pd.DataFrame:
    """The catalogue of what `load` offers: R's `data()` with no argument.

    >>> import lmteach as lt
    >>> lt.datasets().set_index("name").loc["cars", ["rows", "columns"]].tolist()
    [50, 2]
    """
    rows = [(name, *load(name).shape, description) for name, description in DESCRIPTIONS.items()]
    return pd.DataFrame(rows, columns=["name", "rows", "columns", "description"])
