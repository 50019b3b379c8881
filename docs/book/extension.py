"""The book's hooks into Sphinx: each page is marked up and indexed as it is written."""

import json
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx

from .search import sections
from .tables import allow_breaks, mark_columns


def keep_tags_outermost(app: Sphinx, tree: nodes.document) -> None:
    """Sphinx puts a formula of several lines in a `split`, where MathJax allows no number."""
    for formula in tree.findall(nodes.math_block):
        if r"\tag{" in formula.astext():
            formula["no-wrap"] = True
            formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]


def setup(app: Sphinx) -> None:
    index: list[dict[str, str]] = []
    exercises: dict[str, list[str]] = {}

    def finish_page(app: Sphinx, name: str, _: str, context: dict[str, Any], tree: object) -> None:
        if "body" not in context:
            return
        page = BeautifulSoup(context["body"], "html.parser")
        mark_columns(page)
        allow_breaks(page)
        context["body"] = str(page)
        if forms := page.select("form[data-exercise]"):
            exercises[f"{name}.html"] = [str(form["data-exercise"]) for form in forms]
        if "nosearch" not in app.env.metadata[name]:
            index.extend(sections(page, f"{name}.html"))

    def write_index(app: Sphinx, error: Exception | None) -> None:
        # A script, because a page opened from file:// may not fetch JSON. It replaces Sphinx's.
        script = f"const SECTIONS = {json.dumps(index, ensure_ascii=False)};"
        Path(app.outdir, "searchindex.js").write_text(script, encoding="utf-8")
        script = f"const EXERCISES = {json.dumps(exercises)};"
        Path(app.outdir, "_static/exercises.js").write_text(script, encoding="utf-8")

    app.connect("doctree-read", keep_tags_outermost)
    app.connect("html-page-context", finish_page)
    app.connect("build-finished", write_index)
    # Sphinx cannot see the mathematics in stored HTML, so every page loads MathJax.
    app.set_html_assets_policy("always")
