"""Each student's feedback, and the class overview. Both are single HTML files with no scripts."""

import base64
import io
from collections import Counter

import numpy as np
from jinja2 import DictLoader, Environment, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lmteach.classroom.assess import Assessment
from lmteach.classroom.master import Master, Question
from lmteach.classroom.sheet import MISSING, Row, number
from lmteach.plot.style import BLUE, PALE, PALETTE, RED, plain

BASE = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 52rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem } img { max-width: 100% }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: .35rem .6rem .35rem 0;
  border-bottom: 1px solid #ddd }
blockquote { white-space: pre-wrap; margin: .5rem 0; padding-left: 1rem;
  border-left: 3px solid #bbb }
.right { color: #00694d } .wrong { color: #a84a00 }
</style>
<h1>{{ title }}</h1>
{% block body %}{% endblock %}
</html>
"""

FEEDBACK = """{% extends "base" %}{% block body %}
<p>{{ row.student.name }} ({{ row.student.id }}): {{ row.status }}.
{% if row.entry.total is not none %}
<strong>{{ row.entry.total | number }} of {{ out_of | number }} points</strong>
{%- if row.entry.awaiting %} so far{% endif %}
{%- if row.entry.penalty %}, after {{ row.entry.penalty | number }} off for lateness{% endif %}.
{% endif %}</p>
{% if row.note %}<p>{{ row.note }}</p>{% endif %}
{% for question in questions %}
{% set score = row.entry.scores[question.name] %}
<h2>{{ loop.index }}. {{ question.name }}:
{{ "not marked yet, out" if score is none else score | number }}
of {{ question.points | number }}</h2>
{% if question.name in marks %}
<table><tr><th style="width: 24%">Answer<th style="width: 24%">Yours<th>Result
{% for mark in marks[question.name] %}
<tr><td><code>{{ mark.name }}</code><td>{{ mark.given }}
<td class="{{ 'right' if mark.share == 1 else 'wrong' }}">{{ mark.message }}
{% if 0 < mark.share < 1 %}It earns {{ (100 * mark.share) | round | int }}% of its marks.{% endif %}
{% endfor %}</table>
{% elif question.name in blank %}<p>Nothing was written here.</p>
{% endif %}
{% if question.name in row.entry.comments %}
<blockquote>{{ row.entry.comments[question.name] }}</blockquote>{% endif %}
{% endfor %}
{% for name, comment in row.entry.comments.items() if name not in row.entry.scores %}
<h2>On {{ name }}</h2><blockquote>{{ comment }}</blockquote>
{% endfor %}
{% if errors %}<h2>Errors when your notebook was run from the top</h2>
<ul>{% for line, error in errors %}
<li>The cell that begins <code>{{ line }}</code> raised <code>{{ error }}</code>
{% endfor %}</ul>{% endif %}
{% endblock %}"""

OVERVIEW = """{% extends "base" %}{% block body %}
<p>{% for status, count in statuses %}{{ count }} {{ status }}{{ "." if loop.last else "," }}
{% endfor %}
{% if median is not none %}The median total is {{ median | number }} of {{ out_of | number }}.
{% endif %}</p>
<h2>Which questions were missed</h2>
<img src="data:image/png;base64,{{ plot }}"
 alt="A bar for each question: how many students had no marks, some, or all of them.">
<h2>Recognised mistakes</h2>
{% if mistakes %}<table><tr><th style="width: 14%">Students<th style="width: 26%">Answer<th>Mistake
{% for (name, message), count in mistakes %}
<tr><td>{{ count }}<td><code>{{ name }}</code><td>{{ message }}{% endfor %}</table>
{% else %}<p>None.</p>{% endif %}
<h2>To look at</h2>
{% if open_rows %}<table><tr><th style="width: 30%">Student<th style="width: 22%">Status<th>Note
{% for row in open_rows %}
<tr><td>{{ row.student.name }} ({{ row.student.id }})<td>{{ row.status }}<td>{{ row.note }}
{% endfor %}</table>
{% else %}<p>No work is missing or failed to run.</p>{% endif %}
{% for ids in twins %}<p>The very same notebook came from {{ ids | join(", ") }}.</p>{% endfor %}
{% endblock %}"""

_TEMPLATES = Environment(
    loader=DictLoader({"base": BASE, "feedback": FEEDBACK, "overview": OVERVIEW}),
    autoescape=True,
    undefined=StrictUndefined,
)
_TEMPLATES.filters["number"] = number


def feedback_page(row: Row, result: Assessment, master: Master) -> str:
    """Made from marks and comments, so it holds no hidden test, expected answer or rubric."""
    return _TEMPLATES.get_template("feedback").render(
        title=f"Feedback on {master.assignment}",
        row=row,
        questions=master.questions,
        out_of=master.points,
        marks=result.marks or {},
        blank=result.work.blank,
        errors=result.errors(),
    )


def overview_page(
    rows: list[Row], mistakes: Counter[tuple[str, str]], twins: list[list[str]], master: Master
) -> str:
    totals = [row.entry.total for row in rows if row.entry.total is not None]
    picture = io.BytesIO()
    missed_plot(rows, master.questions).savefig(picture, format="png", dpi=130)
    return _TEMPLATES.get_template("overview").render(
        title=f"Class overview of {master.assignment}",
        statuses=Counter(row.status for row in rows).most_common(),
        median=np.median(totals) if totals else None,
        out_of=master.points,
        plot=base64.b64encode(picture.getvalue()).decode(),
        mistakes=mistakes.most_common(),
        open_rows=[row for row in rows if row.status == MISSING or row.needs_a_look],
        twins=twins,
    )


def missed_plot(rows: list[Row], questions: list[Question]) -> Figure:
    """For each question, how many of the students who handed in had none, some or all marks."""
    colors = {"No marks": RED, "Some marks": PALETTE[4], "Full marks": BLUE, "Not marked": PALE}
    counts = [
        Counter(_band(row.entry.scores[q.name], q) for row in rows if row.entry.scores)
        for q in questions
    ]
    figure = Figure(figsize=(7, 1.2 + 0.35 * len(questions)), layout="constrained")
    ax, places, left = figure.subplots(), range(len(questions)), np.zeros(len(questions))
    for band, color in colors.items():
        widths = [count[band] for count in counts]
        ax.barh(places, widths, left=left, color=color, edgecolor="white", label=band)
        left = left + widths
    ax.set_yticks(places, [plain(question.name) for question in questions])
    ax.set(xlabel="Students", xlim=(0, max(left.max(), 1)), ylim=(len(questions) - 0.4, -0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(colors), frameon=False)
    return figure


def _band(score: float | None, question: Question) -> str:
    if score is None:
        return "Not marked"
    return "Full marks" if score >= question.points else "Some marks" if score else "No marks"
