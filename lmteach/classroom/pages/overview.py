"""The class overview: what was missed, by whom, and whose marks need a look."""

import base64
import io
from collections import Counter, defaultdict
from textwrap import shorten

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lmteach.classroom.ledger.accounts import PENALTY, TOTAL, comment_slot
from lmteach.classroom.ledger.results import MISSING, Row, copiers, twins
from lmteach.classroom.master import Master, Question
from lmteach.classroom.pages.typeset import TEMPLATES
from lmteach.classroom.platforms.download import LATE
from lmteach.plot.style import BLUE, PALE, PALETTE, RED, as_label

PAGE = TEMPLATES.from_string("""{% extends "base" %}{% block body %}
{% macro who(row) %}{{ row.student.name }} ({{ row.student.id }}){% endmacro %}
<p>{% for status, count in statuses %}{{ count }} {{ status }}{{ "." if loop.last else "," }}
{% endfor %}
{% if median is not none %}The median total is {{ median | number }} of {{ out_of | number }}.
{% endif %}</p>
<h2>To look at</h2>
{% if unclaimed %}<p class="wrong">{{ unclaimed | with_code }}</p>{% endif %}
{% if open_rows %}<table><tr><th style="width: 26%">Student<th style="width: 20%">Status<th>Note
{% for row in open_rows %}
<tr><td>{{ who(row) }}<td>{{ row.status }}<td>{{ row.note(name_of) | with_code }}
{% endfor %}</table>
{% else %}<p>No work is missing or failed to run, and no mark is in doubt.</p>{% endif %}
{% for ids in twins %}<p>The very same notebook came from {{ ids | join(", ") }}.</p>{% endfor %}
{% if copiers %}<h3>Answers that are the master's own code</h3>
<table><tr><th style="width: 26%">Student<th>Questions
{% for row in copiers %}
<tr><td>{{ who(row) }}<td>{{ row.assessment.copied | map(attribute="label") | join("; ") }}
{% endfor %}</table>{% endif %}
<h2>Under the pass mark of {{ pass_mark | number }}</h2>
<p>{% for row in failing %}{{ who(row) }}: {{ row.entry.total | number }}
{{- " so far" if row.entry.awaiting else "" }}{{ "." if loop.last else ";" }}
{% else %}Nobody.{% endfor %}</p>
<h2>Late</h2>
<p>{% for row in late %}{{ who(row) }}
{%- set hours = (row.entry.seconds_late / 3600) | round(1, "ceil") %}
{%- if hours %}: {{ hours | number }} hours
{%- endif %}{% if row.entry.penalty %}, {{ row.entry.penalty | number }} off{% endif %}
{{- "." if loop.last else ";" }}
{% else %}Nobody is known to be late.{% endfor %}</p>
<h2>Which questions were missed</h2>
<img src="data:image/png;base64,{{ plot }}"
 alt="A bar for each question: how many students had no marks, some, or all of them.">
<h2>Recognised mistakes</h2>
{% if mistakes %}
<table><tr><th style="width: 26%">Question<th>Mistake<th style="width: 32%">Students
{% for (question, answer, message), makers in mistakes %}
<tr><td>{{ question.label }}<br><code>{{ answer }}</code><td>{{ message | with_code }}
<td><strong>{{ makers | length }}:</strong>
{% for row in makers %}{{ who(row) }}{{ "" if loop.last else ", " }}{% endfor %}
{% endfor %}</table>
{% else %}<p>None.</p>{% endif %}
{% endblock %}""")


def overview_page(rows: list[Row], master: Master, pass_percent: float, unclaimed: str) -> str:
    totals = [(row.entry.total, row) for row in rows if row.entry.total is not None]
    totals.sort(key=lambda pair: pair[0])
    pass_mark = round(master.points * pass_percent / 100, 2)
    picture = io.BytesIO()
    missed_plot(rows, master.questions).savefig(picture, format="png", dpi=130)
    names = {question.name: f"“{question.label}”" for question in master.questions}
    names |= {TOTAL: "The total", PENALTY: "The late penalty"}
    for cell in master.commentable:
        question = master.question_of(cell)
        names[comment_slot(cell)] = f"A comment on “{question.label}”" if question else "A comment"
    return PAGE.render(
        title=f"Class overview of {master.assignment}",
        statuses=Counter(row.status for row in rows).most_common(),
        median=round(np.median([total for total, _ in totals]), 2) if totals else None,
        out_of=master.points,
        plot=base64.b64encode(picture.getvalue()).decode(),
        mistakes=_mistakes(rows, master.questions),
        pass_mark=pass_mark,
        failing=[row for total, row in totals if total < pass_mark],
        late=[row for row in rows if _is_late(row)],
        unclaimed=unclaimed,
        open_rows=[row for row in rows if row.status == MISSING or row.needs_a_look],
        copiers=copiers(rows),
        twins=twins(rows),
        name_of=names.__getitem__,
    )


def _is_late(row: Row) -> bool:
    is_flagged = row.assessment is not None and LATE in row.assessment.notes
    return is_flagged or bool(row.entry.seconds_late or row.entry.penalty)


def _mistakes(
    rows: list[Row], questions: list[Question]
) -> list[tuple[tuple[Question, str, str], list[Row]]]:
    """Each recognised mistake with its question, its answer and who made it, commonest first."""
    makers = defaultdict(list)
    for question in questions:
        for row in rows:
            marks = row.assessment.marks if row.assessment else None
            for mark in (marks or {}).get(question.name, []):
                if mark.mistake:
                    makers[question, mark.name, mark.mistake].append(row)
    return sorted(makers.items(), key=lambda mistake: -len(mistake[1]))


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
    ax.set_yticks(
        places, [as_label(shorten(question.label, 45, placeholder="…")) for question in questions]
    )
    ax.set(xlabel="Students", xlim=(0, max(left.max(), 1)), ylim=(len(questions) - 0.4, -0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(colors), frameon=False)
    return figure


def _band(score: float | None, question: Question) -> str:
    if score is None:
        return "Not marked"
    return "Full marks" if score >= question.points else "Some marks" if score else "No marks"
