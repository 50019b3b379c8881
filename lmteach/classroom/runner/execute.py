"""Running one notebook, and bringing back its outputs and answers as checked, plain data."""

import base64
import builtins
import pickle
import threading
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, NamedTuple

from nbformat import NotebookNode

from lmteach.classroom.course import Limits
from lmteach.classroom.master import Key, cell_name
from lmteach.classroom.runner.packing import AT_THE_END, answer_slot, decode
from lmteach.classroom.runner.sandbox import Launcher
from lmteach.classroom.runner.supervisor import StoppedError, Worker

MOST_STOPS = 4
MOST_OUTPUT = 10_000_000
NO_ROOM = {"text": "[This output is not kept.]", "figures": []}


class Step(NamedTuple):
    """A request to the worker. Once one is stopped, all with its `subject` are left out."""

    subject: str
    slot: str
    request: dict[str, Any]


@dataclass
class Run:
    """What came of a notebook. Outputs are by cell number, and answers by `answer_slot`.

    `results` holds the working results after each question, as text that only a replay reads.
    """

    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    stops: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)

    @property
    def errors(self) -> dict[int, str]:
        """What cells raised, by number, apart from the stubs of questions that were left out."""
        return {
            int(number): shorten(f"{shown['error']}: {shown.get('message', '')}", 200).rstrip(".")
            for number, shown in self.outputs.items()
            if shown.get("error") not in (None, "NotImplementedError")
        }


def plan(notebook: NotebookNode, key: Key, wanted: dict[str, list[str]]) -> list[Step]:
    """Run the cells, and read each variable at its test cell, and again at the end if need be.

    Functions are called last, and nothing that they print is kept, so a submission has no way to
    copy the hidden arguments into its feedback. `wanted` names the working results to bring
    back after each question.
    """
    again, calls = [], []
    called = {t.name for tests in key.tests.values() for t in tests if t.args is not None}
    watched = sorted(called.intersection(wanted.get(AT_THE_END, [])))
    steps = [Step("Watching the functions", "watch", {"watch": watched})]
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            steps.append(Step(f"Cell {number}", str(number), {"run": cell.source}))
        question = cell_name(cell)
        for position, test in enumerate(key.tests.get(question, [])):
            slot = answer_slot(question, position)
            if test.args is None:
                steps.append(Step(f"Reading {test.name}", slot, {"name": test.name}))
                again.append(steps[-1])
            else:
                args = base64.b64encode(pickle.dumps(test.args)).decode()
                calls.append(Step(f"Calling {test.name}", slot, {"name": test.name, "args": args}))
        if question in key.tests:
            steps.append(_reading_results(question, wanted))
    return [*steps, *again, *calls, _reading_results(AT_THE_END, wanted)]


def _reading_results(question: str, wanted: dict[str, list[str]]) -> Step:
    request = {"results": wanted.get(question, []), "after": question}
    return Step("Reading the working results", "results", request)


def execute(
    steps: list[Step], data: str, launcher: Launcher, limits: Limits, cancelled: threading.Event
) -> Run:
    """Run the steps. If one has to be stopped, start again without it, so that the rest count."""
    run, seconds_left = Run(), limits.seconds_in_all
    while len(run.stops) < MOST_STOPS:
        run.outputs, run.answers, run.results, room = {}, {}, {}, MOST_OUTPUT
        with Worker(launcher, limits, cancelled) as worker:
            worker.set_up(data)
            for step in steps:
                if step.subject in run.stops or step.slot in run.answers:
                    continue
                if worker.seconds_used > seconds_left:
                    run.stops["The notebook"] = f"ran past {limits.seconds_in_all:g} s in all"
                    return run
                try:
                    reply = _checked(worker.ask(step.request), step.request)
                except StoppedError as stop:
                    run.stops[step.subject] = str(stop)
                    seconds_left -= worker.seconds_used
                    break
                if "run" in step.request:
                    room -= len(reply["text"]) + sum(map(len, reply["figures"]))
                    run.outputs[step.slot] = reply if room > 0 else reply | NO_ROOM
                elif "results" in step.request:
                    run.results[step.request["after"]] = reply["results"]
                elif reply:
                    run.answers[step.slot] = reply
            else:
                return run
    run.stops["The rest of the notebook"] = "was not run"
    return run


def _checked(reply: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Only the fields that were asked for, each of the right type and a bounded size."""
    error = {name: str(text)[:500] for name, text in reply.items() if name in ("error", "message")}
    try:
        if "run" in request:
            figures = [base64.b64encode(base64.b64decode(f)).decode() for f in reply["figures"]]
            return {"text": str(reply["text"]), "figures": figures, **error}
        if "results" in request:
            return {"results": str(reply.get("results", ""))}
        if "value" in reply:
            decode(reply["value"])
            return {"value": reply["value"]}
    except Exception:  # A forged reply can be wrong in any way.
        raise StoppedError("interfered with the grader") from None
    if "error" in error:  # A built-in error's name can carry nothing of the hidden arguments.
        return {"error": error["error"] if error["error"] in vars(builtins) else "an error"}
    if "unreadable" in reply:
        what = str(reply["unreadable"])[:100]
        return {"unreadable": "not data" if "args" in request and what != "None" else what}
    return {}
