"""Each student's feedback page. It holds no hidden test, expected answer, rubric or classmate."""

import secrets
import shutil
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from lmteach.classroom.course import Course
from lmteach.classroom.grading.assess import Assessment
from lmteach.classroom.ledger.accounts import comment_slot
from lmteach.classroom.ledger.results import Row
from lmteach.classroom.master import Master
from lmteach.classroom.pages.typeset import TEMPLATES
from lmteach.classroom.platforms.upload import Feedback, write_bulk_feedback
from lmteach.classroom.submission.reading import (
    EXCHANGE_SECRET,
    RECEIPTS,
    TIMESTAMP,
    TIMESTAMP_FORMAT,
    handed_in,
)
from lmteach.errors import listing
from lmteach.files import write_atomically

PAGE = TEMPLATES.from_string("""{% extends "base" %}{% block body %}
{% macro comments_on(name) %}{% for text, outdated in comments[name] %}
<div class="comment"><p class="aside">Your marker's comment
{%- if outdated %}, on an earlier version{% endif %}</p>{{ text | typeset(keep_latex) }}</div>
{% endfor %}{% endmacro %}
<p>{{ row.student.name }} ({{ row.student.id }}): {{ row.status }}.
{% if entry.total is not none %}
<strong>{{ entry.total | number }} of {{ out_of | number }} points</strong>
{%- if entry.awaiting %} so far{% endif %}
{%- if entry.penalty %}, after {{ entry.penalty | number }} off for lateness{% endif %}.
{% endif %}</p>
{% if result.notes %}<p>{{ result.notes | join(" ") }}</p>{% endif %}
{% for question in questions %}
{% set name, score = question.name, entry.scores[question.name] %}
<h2>{{ question.label }}{{ " ·" if keep_latex else "" }} <span class="score">
{{- "not marked yet, out" if score is none else score | number }} of {{ question.points | number -}}
</span></h2>
{% if not question.points %}<p>This question carries no points.</p>
{% elif name in entry.by_hand and name in entry.automatic
  and entry.by_hand[name] != entry.automatic[name] %}
<p>This mark was overridden: your marker gave {{ entry.by_hand[name] | number }} in place of the
automatic {{ entry.automatic[name] | number }}.</p>
{% endif %}
{% if name in entry.extra_credit %}
<p>Your marker added {{ entry.extra_credit[name] | number }} as extra credit.</p>{% endif %}
{% if name in entry.to_confirm %}<p>Your marker has yet to confirm this mark.</p>{% endif %}
{% if result.marks and name in result.marks %}
<table><tr><th style="width: 24%">Answer<th style="width: 24%">Yours<th>Result
{% for mark in result.marks[name] %}
<tr><td><code>{{ mark.name }}</code><td>{{ mark.given }}
<td class="{{ 'right' if mark.share == 1 else 'wrong' }}">{{ mark.message | with_code }}
{% if 0 < mark.share < 1 %}It earns {{ (100 * mark.share) | round | int }}% of its marks.{% endif %}
{% endfor %}</table>
{% elif name in result.work.blank %}<p>Nothing was written here.</p>
{% endif %}
{{ comments_on(name) }}
{% endfor %}
{% if comments[none] %}<h2>On the rest of your work</h2>{{ comments_on(none) }}{% endif %}
{% if errors %}<h2>Errors when your notebook was run from the top</h2>
<ul>{% for line, error in errors %}
<li>The cell that begins <code>{{ line }}</code> raised <code>{{ error }}</code>
{% endfor %}</ul>{% endif %}
{% endblock %}""")


def write_feedback(course: Course, master: Master, rows: list[Row]) -> list[str]:
    """Write a page for everyone who handed in, and return lines on how to deliver the pages."""
    final, by_exchange = {}, {}
    for row in rows:
        if (result := row.assessment) is None:
            continue
        folder = course.folder("feedback", master.assignment, row.student)
        reviewed = course.folder("autograded", master.assignment, row.student)
        # `nbgrader release_feedback` stops at the first page that lacks either receipt.
        for name, content in _stand_in_receipts(result.folder).items():
            write_atomically(folder / name, content)
        for path in handed_in(result.folder):
            if path.name in RECEIPTS and path.parent == result.folder:
                shutil.copyfile(path, folder / path.name)
                shutil.copyfile(path, reviewed / path.name)
        feedback = _feedback(row, result, master)
        write_atomically(folder / f"{master.path.stem}.html", feedback.page)
        if row.final_total is not None:
            final[row.student] = (result.folder, row.final_total, feedback)
        by_exchange[row.student.id] = (result.folder / EXCHANGE_SECRET).exists()
    lines = write_bulk_feedback(course, master.assignment, final)
    if any(by_exchange.values()) and not all(by_exchange.values()):
        missed = listing([student for student, is_there in by_exchange.items() if not is_there], 50)
        lines.append(f"The exchange has no work from {missed}: send their feedback yourself.")
    return lines


def clear_feedback(course: Course, master: Master, student: str) -> None:
    """Remove what was made from work that is no longer in a student's folder."""
    for step in ("feedback", "autograded"):
        if (folder := course.step(step) / student / master.assignment).is_dir():
            shutil.rmtree(folder)


def _feedback(row: Row, result: Assessment, master: Master) -> Feedback:
    comments = defaultdict(list)
    for cell, text in row.entry.comments.items():
        question, outdated = master.question_of(cell), cell in row.entry.outdated
        # Until the marker has looked again, such a comment may be about somebody else's work.
        if comment_slot(cell) not in row.entry.to_confirm and not (outdated and row.entry.awaiting):
            comments[question.name if question else None].append((text, outdated))
    values = {
        "title": f"Feedback on {master.assignment}",
        "row": row,
        "entry": row.entry,
        "result": result,
        "comments": comments,
        "questions": master.questions,
        "out_of": master.points,
        "errors": result.errors(),
    }
    body = PAGE.render(values, keep_latex=True).partition("</style>")[2].removesuffix("</html>")
    # In a notebook's Markdown, an empty line would end the HTML.
    fragment = "\n".join(line for line in body.splitlines() if line.strip())
    return Feedback(PAGE.render(values, keep_latex=False), fragment)


def _stand_in_receipts(folder: Path) -> dict[str, str]:
    """Receipts for work that has none. The secret names the page, so it must be unguessable."""
    placed = datetime.fromtimestamp(folder.stat().st_mtime, UTC).strftime(TIMESTAMP_FORMAT)
    return {TIMESTAMP: placed, EXCHANGE_SECRET: secrets.token_hex(32)}
