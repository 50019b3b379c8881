"""One variant of a question as a QTI 1.2 item, in the forms that Canvas's importer reads."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.platform_text import Figures, decimal, html, node, sentence
from lmteach.classroom.exam.question import HOW_TO_ROUND, Question, shown_number
from lmteach.display.blocks import Page
from lmteach.display.markup import remark, strong
from lmteach.practice.rounding import Range

# Canvas rounds whatever a student types to this many decimals.
DECIMALS = 4
_FIGURES = "%24IMS-CC-FILEBASE%24/figures"
_RESPONSE = "response1"


class _Marking(NamedTuple):
    """What differs between the types of item. `feedback` is HTML, under Canvas's names."""

    type: str
    instructions: Page
    response: Element
    conditions: list[Element]
    feedback: dict[str, str]


def item(question: Question, part: int, points: str, figures: Figures) -> Element:
    """The question, asking for one part of its answer. Its pictures are added to `figures`."""
    if question.options:
        marking = _choice(question)
    else:
        marking = _number(question, part % len(question.values))
    text = html([*question.text, *marking.instructions], figures, _FIGURES)
    feedback = {"general_fb": html(question.solution, figures, _FIGURES), **marking.feedback}
    score = node("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return node(
        "item",
        node("itemmetadata", metadata(question_type=marking.type, points_possible=points)),
        node("presentation", _material(text), marking.response),
        node(
            "resprocessing",
            node("outcomes", score),
            _says(node("other"), "general_fb"),
            *marking.conditions,
        ),
        *(
            node("itemfeedback", node("flow_mat", _material(x)), ident=k)
            for k, x in feedback.items()
        ),
    )


def metadata(**fields: str) -> Element:
    entries = ((node("fieldlabel", label), node("fieldentry", x)) for label, x in fields.items())
    return node("qtimetadata", *(node("qtimetadatafield", *entry) for entry in entries))


def _choice(question: Question) -> _Marking:
    labels, conditions, feedback = [], [], {}
    for number, option in enumerate(question.options, 1):
        label = _material(html([option.text], {}, ""))
        labels.append(node("response_label", label, ident=str(number)))
        chosen = node("varequal", str(number), respident=_RESPONSE)
        if option.is_right:
            conditions.append(_scores(chosen))
        else:
            conditions.insert(0, _says(chosen, f"{number}_fb"))
            feedback[f"{number}_fb"] = sentence(option.feedback)
    choices = node("render_choice", *labels)
    response = node("response_lid", choices, ident=_RESPONSE, rcardinality="Single")
    return _Marking("multiple_choice_question", [], response, conditions, feedback)


def _number(question: Question, part: int) -> _Marking:
    right, count = question.values[part], len(question.values)
    factor = _factor(right)
    asks = [f"Enter only part {part + 1} of the {count} that are asked for."] if count > 1 else []
    if factor > 1:
        asks.append(f"Multiply your answer by {factor:,} before you enter it.")
    instructions: Page = [*map(strong, asks), remark(HOW_TO_ROUND)]
    accepted = [piece for piece, verdict in question.verdicts(part) if verdict.status == "correct"]
    conditions = [
        _scores(
            node("vargte", decimal(low), respident=_RESPONSE),
            node("varlte", decimal(high), respident=_RESPONSE),
        )
        for low, high in _as_entered(accepted, factor)
    ]
    # The importer gives full marks to every range, so a mistake cannot have one of its own.
    slips = [
        sentence(f"If you found {shown_number(slip.values[part])}: {slip.feedback}")
        for slip in question.slips
        if len(slip.values) == count and not any(x.holds(slip.values[part]) for x in accepted)
    ]
    feedback = {"general_incorrect_fb": "\n".join(slips)} if slips else {}
    conditions += [_says(node("other"), name) for name in feedback]
    blank = node("render_fib", node("response_label", ident="answer1"), fibtype="Decimal")
    response = node("response_str", blank, ident=_RESPONSE, rcardinality="Single")
    return _Marking("numerical_question", instructions, response, conditions, feedback)


def _factor(right: float) -> int:
    """The power of 1,000 that lets three significant digits outlast Canvas's rounding."""
    short_by = 2 - DECIMALS - math.floor(math.log10(abs(right))) if right else 0
    return int(1000 ** max(0, math.ceil(short_by / 3)))


def _as_entered(ranges: list[Range], factor: int) -> list[Range]:
    """The ranges, and whatever Canvas's own rounding makes of a number within them."""
    scaled = [Range(low * factor, high * factor) for low, high in ranges]
    rounded = sorted({round(end, DECIMALS) for piece in scaled for end in piece})
    return scaled + [Range(x, x) for x in rounded if not any(piece.holds(x) for piece in scaled)]


def _material(text: str) -> Element:
    return node("material", node("mattext", text, texttype="text/html"))


def _scores(*tests: Element) -> Element:
    full_marks = node("setvar", "100", action="Set", varname="SCORE")
    return node("respcondition", node("conditionvar", *tests), full_marks, **{"continue": "No"})


def _says(test: Element, name: str) -> Element:
    shown = node("displayfeedback", feedbacktype="Response", linkrefid=name)
    return node("respcondition", node("conditionvar", test), shown, **{"continue": "Yes"})
