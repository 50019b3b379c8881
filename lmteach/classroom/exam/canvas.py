"""Pools of variants as a Canvas quiz, in QTI 1.2: a question group for each question of the exam.

A numerical question in Canvas has one blank, so each part of an answer has a group of its own.
Students can be shown every comment on a question, so an essay's mark scheme is not in this file.
"""

import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.platform_text import Figures, html, node, pool_name, sentence, xml_file
from lmteach.classroom.exam.question import Question, blamed_on, decimal, fingerprint
from lmteach.display.blocks import Page
from lmteach.display.markup import remark, strong
from lmteach.practice.drawn import how_to_round
from lmteach.practice.rounding import Range

DECIMALS = 4  # Canvas rounds whatever a student types to this many decimals.
_FIGURES = "%24IMS-CC-FILEBASE%24/figures"
_RESPONSE = "response1"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def canvas_zip(title: str, pools: Sequence[Sequence[Question]]) -> bytes:
    """The file to import into a course."""
    # Canvas takes a known identifier for an update of that quiz, so each exam needs its own.
    quiz = "q" + fingerprint([title, *(x.answered for pool in pools for x in pool)])
    figures: Figures = {}
    groups = [
        group
        for number, pool in enumerate(pools, 1)
        for group in _groups(f"{quiz}n{number}", number, pool, figures)
    ]
    assessment = node(
        "assessment",
        _metadata(cc_maxattempts="1"),
        node("section", *groups, ident="root_section"),
        ident=quiz,
        title=title,
    )
    points = sum(pool[0].points or 1 for pool in pools)
    images = {f"figures/{name}": png for name, png in figures.items()}
    contents = {
        "imsmanifest.xml": xml_file(_manifest(quiz, list(images))),
        f"{quiz}/{quiz}.xml": xml_file(node("questestinterop", assessment, xmlns=_QTI)),
        f"{quiz}/assessment_meta.xml": xml_file(_settings(quiz, title, points)),
    }
    with io.BytesIO() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for path, content in (contents | images).items():
                # A ZipInfo has a fixed date, so the same quiz is always the same bytes.
                archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
        return file.getvalue()


def _groups(id: str, number: int, pool: Sequence[Question], figures: Figures) -> Iterator[Element]:
    """One group for each part. They share the question's points."""
    parts, total = max(len(question.values) or 1 for question in pool), pool[0].points or 1
    for part in range(parts):
        name = pool_name(number, pool[0]) + f", part {part + 1}" * (parts > 1)
        points = f"{round(total * (part + 1) / parts, 2) - round(total * part / parts, 2):.2f}"
        worth = node("selection_extension", node("points_per_item", points))
        pick = node("selection_ordering", node("selection", node("selection_number", "1"), worth))
        group = node("section", pick, ident=f"{id}p{part}", title=name)
        for variant, question in enumerate(pool, 1):
            with blamed_on(question.kind):
                item = _item(question, variant, part, points, figures)
            item.set("ident", f"{id}p{part}v{variant}")
            item.set("title", f"{name}, variant {variant:03}")
            group.append(item)
        yield group


def _settings(quiz: str, title: str, points: int) -> Element:
    """Unpublished, and with the solutions hidden, as some students finish before others start."""
    settings = {"title": title, "quiz_type": "assignment", "points_possible": str(points)}
    settings |= {"allowed_attempts": "1", "shuffle_answers": "false", "available": "false"}
    settings |= {"hide_results": "always", "show_correct_answers": "false"}
    return node("quiz", *(node(*pair) for pair in settings.items()), identifier=quiz, xmlns=_CANVAS)


def _manifest(quiz: str, images: Sequence[str]) -> Element:
    def resource(id: str, type: str, path: str) -> Element:
        return node("resource", node("file", href=path), identifier=id, type=type, href=path)

    questions = resource(quiz, "imsqti_xmlv1p2", f"{quiz}/{quiz}.xml")
    questions.append(node("dependency", identifierref=f"{quiz}s"))
    resources = [questions, resource(f"{quiz}s", _SETTINGS, f"{quiz}/assessment_meta.xml")]
    resources += [resource(f"{quiz}f{k}", "webcontent", path) for k, path in enumerate(images)]
    return node(
        "manifest",
        node("metadata", node("schema", "IMS Content"), node("schemaversion", "1.1.3")),
        node("organizations"),
        node("resources", *resources),
        identifier=f"{quiz}m",
        xmlns=_PACKAGE,
    )


def _item(question: Question, variant: int, part: int, points: str, figures: Figures) -> Element:
    """One variant as an item. Its pictures are added to `figures`."""
    asks: Page = []
    conditions: list[Element] = []
    said = {"general_fb": html(question.solution, figures, _FIGURES)}
    if question.scheme:
        type, response = "essay_question", _blank("String")
        asks = [remark(f"(Variant {variant})")]  # The marker looks the scheme up by this number.
    elif question.options:
        type = "multiple_choice_question"
        response, conditions = _choice(question, said)
    else:
        type, response = "numerical_question", _blank("Decimal")
        asks, conditions = _number(question, part % len(question.values), said)
    score = node("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    conditions = [_says(node("other"), "general_fb"), *conditions]
    return node(
        "item",
        node("itemmetadata", _metadata(question_type=type, points_possible=points)),
        node("presentation", _material(html([*question.text, *asks], figures, _FIGURES)), response),
        node("resprocessing", node("outcomes", score), *conditions),
        *(node("itemfeedback", node("flow_mat", _material(said[k])), ident=k) for k in said),
    )


def _metadata(**fields: str) -> Element:
    entries = ((node("fieldlabel", label), node("fieldentry", x)) for label, x in fields.items())
    return node("qtimetadata", *(node("qtimetadatafield", *entry) for entry in entries))


def _blank(type: str) -> Element:
    blank = node("render_fib", node("response_label", ident="answer1"), fibtype=type)
    return node("response_str", blank, ident=_RESPONSE, rcardinality="Single")


def _choice(question: Question, said: dict[str, str]) -> tuple[Element, list[Element]]:
    """The options, and the conditions that mark them. Their feedback is added to `said`."""
    labels, conditions = [], []
    for number, (letter, text) in enumerate(question.options.items(), 1):
        labels.append(node("response_label", _material(html([text], {})), ident=str(number)))
        chosen = node("varequal", str(number), respident=_RESPONSE)
        if letter == question.drawn.right_answer():
            conditions.append(_scores(chosen))
        else:
            conditions.insert(0, _says(chosen, f"{number}_fb"))
            said[f"{number}_fb"] = sentence(question.feedback(letter))
    choices = node("render_choice", *labels)
    return node("response_lid", choices, ident=_RESPONSE, rcardinality="Single"), conditions


def _number(question: Question, part: int, said: dict[str, str]) -> tuple[Page, list[Element]]:
    """What to enter, and the conditions that mark it. The mistakes are added to `said`."""
    count = len(question.values)
    factor, title = _factor(question.values[part]), question.box_titles()[part]
    asks = [f"Enter only one of the {count} numbers that are asked for: {title}."] * (count > 1)
    if factor > 1:
        asks.append(f"Multiply your answer by {factor:,} before you enter it.")
    verdicts = question.drawn.rule.verdict_ranges(part)
    accepted = [piece for piece, verdict in verdicts if verdict.status == "correct"]
    conditions = [
        _scores(
            node("vargte", decimal(low), respident=_RESPONSE),
            node("varlte", decimal(high), respident=_RESPONSE),
        )
        for low, high in _as_entered(accepted, factor)
    ]
    # The importer gives full marks to every range, so a mistake cannot have one of its own.
    slips = [
        sentence(f"If you found {decimal(values[part], 5)}: {feedback}")
        for values, feedback in question.slips
        if len(values) == count and not any(x.holds(values[part]) for x in accepted)
    ]
    if slips:
        said["general_incorrect_fb"] = "\n".join(slips)
        conditions.append(_says(node("other"), "general_incorrect_fb"))
    return [*map(strong, asks), remark(how_to_round(question.drawn))], conditions


def _factor(right: float) -> int:
    """The power of 1,000 to multiply by, so that Canvas keeps three significant digits."""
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
