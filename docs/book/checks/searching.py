"""Where searches land."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import Page

from .browser import visit

# Each query, and how the address of its first result must start.
LANDINGS = {
    "Cook's distance": "notebooks/12_diagnostics.html#leverage-and-influence",
    "type III": "notebooks/10_anova.html#types-i-ii-and-iii",
    "t-test": "notebooks/05_lm.html#testing-a-hypothesis",
    "two-sample t-test": "notebooks/06_factors.html#the-two-sample-t-test",
    "F test": "notebooks/10_anova.html#",
    "8.4": "notebooks/08_contrasts.html#exercise-8-4",
    "heteroskedasticity": "notebooks/12_diagnostics.html#is-the-variance-constant",
    "varaince inflation": "notebooks/11_collinearity.html#",
    "chapter 8": "notebooks/08_contrasts.html#",
    "ordinary least squares": "notebooks/02_least_squares_line.html#ordinary-least-squares",
    "multicollinearity": "notebooks/11_collinearity.html#",
    "link function": "notebooks/21_yes_or_no.html#link-functions",
    "missing at random": "notebooks/19_causes_and_design.html#what-dropping-missing-rows",
    "null hypothesis": "notebooks/05_lm.html#testing-a-hypothesis",
    "cross_validate": "docs/api.html#lmteach.cross_validate",
}
# A query that matches more of the book than this tells a reader nothing.
MOST_MATCHES = 40
# Only the pages in the navigation are meant to be found.
TITLES = """[...document.querySelectorAll('nav .toctree-l1 > a')]
    .map(link => [link.href, link.textContent])"""
RESULTS = "[...document.querySelectorAll('#search-results li > a')].map(link => link.href)"
# Typing into the search page's own field reuses its index.
RETYPE = """(query) => {
    const field = document.querySelector("input[name=q]:not(dialog *)");
    if (field) field.value = query;
    field?.dispatchEvent(new Event("input"));
}"""
IN_VIEW = """() => {
    const top = document.querySelector(":target")?.getBoundingClientRect().top;
    return top > -1 && top < innerHeight / 3;
}"""


def title_faults(page: Page, site: Path) -> Iterator[str]:
    """Each page in the navigation must be found by its title."""
    page.goto((site / "index.html").as_uri())
    titles = dict(page.evaluate(TITLES))
    if not titles:
        yield "the navigation is empty"
    page.goto((site / "search.html").as_uri())
    for address, title in titles.items():
        page.evaluate(RETYPE, title)
        if urlsplit(address).path not in [urlsplit(link).path for link in page.evaluate(RESULTS)]:
            yield f"search does not find: {title}"


def landing_faults(page: Page, site: Path, landings: Mapping[str, str]) -> Iterator[str]:
    """A first result must be the right section, quote the match, and open with it marked."""
    for query, wanted in landings.items():
        page.goto(f"{(site / 'search.html').as_uri()}?q={quote(query)}")
        links = page.evaluate(RESULTS)
        first = urlsplit(links[0] if links else "")._replace(query="").geturl()
        first = first.removeprefix(f"{site.as_uri()}/")
        if not first.startswith(wanted):
            yield f"“{query}” lands on {first or 'nothing'}, not {wanted}"
            continue
        if len(links) >= MOST_MATCHES:
            yield f"“{query}” matches too much"
        if not page.locator("#search-results li:first-child mark").count():
            yield f"“{query}” has no excerpt with the match marked"
        visit(page, links[0])
        if not page.evaluate(IN_VIEW):
            yield f"“{query}” does not open at its section"
        if not page.locator(":target mark").count():
            yield f"“{query}” is not marked in its section"
