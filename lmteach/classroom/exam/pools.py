"""Pools of variants as a file for Moodle, or one for Canvas. Each is XML that holds HTML."""

import base64
import functools
import hashlib
import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.question import Question, blamed_on, decimal, fingerprint, worth
from lmteach.display.blocks import Equation, Page, Paragraph, Picture, Span
from lmteach.display.html import as_html
from lmteach.display.markup import remark, strong
from lmteach.display.maths import equation_tex
from lmteach.practice.drawn import how_to_round
from lmteach.practice.rounding import Range

Figures = dict[str, bytes]

# Within a cloze question's braces, these would end a piece of feedback.
_CLOZE_ESCAPES = {ord(sign): f"&#{ord(sign)};" for sign in "~{}\\"}
DECIMALS = 4  # Canvas rounds whatever a student types to this many decimals.
_FIGURES = "%24IMS-CC-FILEBASE%24/figures"
_RESPONSE = "response1"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def moodle_xml(title: str, pools: Sequence[Sequence[Question]]) -> bytes:
    """The file to import into a question bank: a category for each question of the exam."""
    quiz = node("quiz")
    for number, pool in enumerate(pools, 1):
        name = _pool_name(number, pool[0])
        category = node("category", node("text", f"$course$/top/{title}/{name}"))
        quiz.append(node("question", category, type="category"))
        for variant, question in enumerate(pool, 1):
            with blamed_on(question.kind):
                quiz.append(_moodle_question(f"{name}, variant {variant:03}", question))
    return _xml_file(quiz)


def _moodle_question(name: str, question: Question) -> Element:
    text, blanks = [*question.text, remark(how_to_round(question.drawn))], ""
    if question.scheme:
        # Moodle shows graderinfo only to someone who may mark the answer.
        marking = _moodle_text("graderinfo", [*question.solution, *question.scheme])
        type, text, answers = "essay", question.text, [node("responseformat", "editor"), marking]
    elif question.options:
        type, text, answers = "multichoice", question.text, _moodle_choices(question)
    elif len(question.values) == 1:
        type, answers = "numerical", [_moodle_number(*x) for x in _moodle_answers(question, 0)]
    else:
        type, answers = "cloze", []
        blanks = "".join(_moodle_blank(question, part) for part in range(len(question.values)))
    return node(
        "question",
        node("name", node("text", name)),
        _moodle_text("questiontext", text, blanks),
        _moodle_text("generalfeedback", question.solution),
        node("defaultgrade", str(question.points or 1)),
        *answers,
        type=type,
    )


def _moodle_text(tag: str, page: Page, ending: str = "") -> Element:
    figures: Figures = {}
    text = node("text", html(page, figures, "@@PLUGINFILE@@") + ending)
    files = [
        node("file", base64.b64encode(png).decode(), name=name, path="/", encoding="base64")
        for name, png in figures.items()
    ]
    return node(tag, text, *files, format="html")


def _moodle_feedback(text: str) -> Element:
    return node("feedback", node("text", sentence(text) if text else ""), format="html")


def _moodle_choices(question: Question) -> list[Element]:
    # The options are already shuffled, and the solution names one by its letter.
    elements = [node("single", "true"), node("shuffleanswers", "false")]
    elements.append(node("answernumbering", "none"))
    for letter, text in question.options.items():
        answer = _moodle_text("answer", [text])
        answer.set("fraction", "100" if letter == question.drawn.right_answer() else "0")
        answer.append(_moodle_feedback(question.feedback(letter)))
        elements.append(answer)
    return elements


def _moodle_answers(question: Question, part: int) -> Iterator[tuple[int, str, str, str]]:
    """The percent, value, tolerance and feedback of one part's right answers, and then mistakes.

    Moodle takes the first that fits, and shows the first of all as the right answer.
    """
    yield 100, decimal(question.values[part], 8), "0", ""
    verdicts = question.drawn.rule.verdict_ranges(part)
    for piece, verdict in sorted(verdicts, key=lambda x: x[1].status != "correct"):
        value, reach = decimal(piece.middle), decimal((piece.high - piece.low) / 2, 7)
        is_right = verdict.status == "correct"
        yield 100 * is_right, value, reach, "" if is_right else verdict.message


def _moodle_number(percent: int, value: str, tolerance: str, feedback: str) -> Element:
    parts = node("text", value), node("tolerance", tolerance)
    return node("answer", *parts, _moodle_feedback(feedback), fraction=str(percent))


def _moodle_blank(question: Question, part: int) -> str:
    alternatives = []
    for percent, value, tolerance, feedback in _moodle_answers(question, part):
        # Moodle undoes one round of escapes in a blank's feedback.
        said = f"#{escape(sentence(feedback)).translate(_CLOZE_ESCAPES)}" if feedback else ""
        alternatives.append(f"%{percent}%{value}:{tolerance}{said}")
    title = escape(question.box_titles()[part]).translate(_CLOZE_ESCAPES)
    weight = question.points // len(question.values) or 1
    return f"\n<p>{title}: {{{weight}:NUMERICAL:{'~'.join(alternatives)}}}</p>"


def canvas_zip(title: str, pools: Sequence[Sequence[Question]]) -> bytes:
    """The quiz to import into a course, in QTI 1.2: a question group for each question.

    A numerical question has one blank, so each part of an answer has a group of its own. Students
    can be shown every comment on a question, so an essay's mark scheme is not in this file.
    """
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
        "imsmanifest.xml": _xml_file(_manifest(quiz, list(images))),
        f"{quiz}/{quiz}.xml": _xml_file(node("questestinterop", assessment, xmlns=_QTI)),
        f"{quiz}/assessment_meta.xml": _xml_file(_settings(quiz, title, points)),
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
        name = _pool_name(number, pool[0]) + f", part {part + 1}" * (parts > 1)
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


def node(tag: str, *contents: Element | str, **attributes: str) -> Element:
    """An XML element with either text or children."""
    element = Element(tag, attributes)
    for content in contents:
        if isinstance(content, str):
            element.text = content
        else:
            element.append(content)
    return element


def _pool_name(number: int, first: Question) -> str:
    """The name of one question's variants, such as "Question 03 (D5.1), 2 points"."""
    points = f", {worth(first.points)}" if first.points else ""
    return f"Question {number:02} ({first.kind.id}){points}"


def _xml_file(root: Element) -> bytes:
    """The document, without the control characters that XML cannot hold."""
    ElementTree.indent(root, " ")
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def html(page: Page, figures: Figures, address: str = "") -> str:
    """The page as HTML. Its pictures are added to `figures`, and are looked for at `address`."""
    pieces = []
    for block in page:
        if isinstance(block, Picture):
            png = block.png()
            name = f"{hashlib.sha256(png).hexdigest()[:24]}.png"
            figures[name] = png
            alt = escape(block.description)
            pieces.append(f'<p><img src="{address}/{name}" alt="{alt}" style="max-width:100%"></p>')
            continue
        if isinstance(block, Equation):  # Canvas looks for \( on a page, and not for \[.
            block = Paragraph([Span("maths", rf"\displaystyle {equation_tex(block)}")])
        # The first and last lines are a notebook's wrapper, which would turn the mathematics off.
        pieces += as_html([block], portable=True).split("\n")[1:-1]
    return "\n".join(pieces).replace('<p style="margin:.3em 0 0">', "<p>")


@functools.lru_cache(256)
def sentence(text: str) -> str:
    """A paragraph of plain text as HTML."""
    return html([remark(text)], {})
