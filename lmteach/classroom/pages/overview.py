"""The class overview: what was missed, by whom, and whose marks need a look."""

from collections import Counter, defaultdict
from statistics import median

from lmteach.classroom.ledger.results import MISSING, Row, copiers, twins
from lmteach.classroom.ledger.sheet import headings
from lmteach.classroom.master import Master, Question
from lmteach.classroom.pages.typeset import TEMPLATES
from lmteach.classroom.platforms.download import LATE

BANDS = NONE, SOME, FULL, UNMARKED = "No marks", "Some marks", "Full marks", "Not marked"
PAGE = TEMPLATES.from_string("""{% extends "base" %}{% block body %}
{% macro who(row) %}{{ row.student.name }} ({{ row.student.id }}){% endmacro %}
<p>{% for status, count in statuses %}{{ count }} {{ status }}{{ "." if loop.last else "," }}
{% endfor %}
{% if median is not none %}The median total is {{ median | number }} of {{ out_of | number }}.
{% endif %}</p>
<h2>To look at</h2>
{% if open_rows %}<table><tr><th style="width: 26%">Student<th style="width: 20%">Status<th>Note
{% for row in open_rows %}
<tr><td>{{ who(row) }}<td>{{ row.status }}<td>{{ row.note(headings) | with_code }}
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
<table><tr><th>Question{% for band in bands %}<th style="width: 15%">{{ band }}{% endfor %}
{% for question, counts in missed.items() %}<tr><td>{{ question.label }}
{% for band in bands %}<td><progress value="{{ counts[band] }}" max="{{ counts.total() }}">
</progress> {{ counts[band] }}{% endfor %}
{% endfor %}</table>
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


def overview_page(rows: list[Row], master: Master, pass_percent: float) -> str:
    totals = [(row.entry.total, row) for row in rows if row.entry.total is not None]
    totals.sort(key=lambda pair: pair[0])
    pass_mark = round(master.points * pass_percent / 100, 2)
    scores = [row.entry.scores for row in rows if row.entry.scores]
    return PAGE.render(
        title=f"Class overview of {master.assignment}",
        statuses=Counter(row.status for row in rows).most_common(),
        median=round(median([total for total, _ in totals]), 2) if totals else None,
        out_of=master.points,
        bands=BANDS,
        missed={q: Counter(_band(each[q.name], q) for each in scores) for q in master.questions},
        mistakes=_mistakes(rows, master.questions),
        pass_mark=pass_mark,
        failing=[row for total, row in totals if total < pass_mark],
        late=[row for row in rows if _is_late(row)],
        open_rows=[row for row in rows if row.status == MISSING or row.needs_a_look],
        copiers=copiers(rows),
        twins=twins(rows),
        headings=headings(master),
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


def _band(score: float | None, question: Question) -> str:
    if score is None:
        return UNMARKED
    return FULL if score >= question.points else SOME if score else NONE
