"""The pools, read back and marked by each platform's rules, against the one comparison."""

import base64
import html
import re
import zipfile
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO
from xml.etree import ElementTree

import pytest

from lmteach.classroom.exam.bank import own_kinds
from lmteach.classroom.exam.pools import canvas_zip, moodle_xml
from lmteach.classroom.exam.question import Question
from lmteach.practice import catalogue

SEEDS = range(6)


@pytest.fixture
def kinds(root):
    return {kind.name: kind for kind in own_kinds(root)}


def pool(kind, seeds=SEEDS):
    return [[Question(kind, seed) for seed in seeds]]


def in_moodle(kind, seeds=SEEDS):
    category, *questions = ElementTree.fromstring(moodle_xml("Q & A", pool(kind, seeds)))
    assert category.findtext("category/text") == f"$course$/top/Q & A/Question 01 ({kind.id})"
    return questions


def in_canvas(kind, seeds=SEEDS):
    """The archive, and the groups of its quiz."""
    archive = zipfile.ZipFile(BytesIO(canvas_zip("Q & A", pool(kind, seeds))))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    listed = [file.get("href") for file in manifest.iterfind(".//{*}file")]
    assert sorted([*listed, "imsmanifest.xml"]) == sorted(archive.namelist())
    quiz = ElementTree.fromstring(archive.read(listed[0]))
    assert quiz.find("{*}assessment").get("title") == "Q & A"
    return archive, quiz.findall(".//{*}section/{*}section")


def attempts(value):
    """What students type: the value and its neighbours, to a few digits."""
    factors = (1, 1.0002, 0.9996, 1.002, 0.99, -1)
    return [float(f"{value * x:.{digits}g}") for x in factors for digits in range(1, 7)]


def marked_by_moodle(answers, typed):
    matches = (x for x in answers if abs(typed - float(x[1])) <= float(x[2]))
    percent, _, _, feedback = next(matches, ("0", 0, 0, ""))
    return percent == "100", html.unescape(re.sub("</?p>", "", feedback))


def test_moodle_marks_a_number_as_compare_does(kinds):
    for seed, question in zip(SEEDS, in_moodle(kinds["f_from_sums"]), strict=True):
        drawn = kinds["f_from_sums"].draw(seed)
        answers = [
            (x.get("fraction"), *map(x.findtext, ["text", "tolerance", "feedback/text"]))
            for x in question.iterfind("answer")
        ]
        assert question.get("type") == "numerical"
        for value in [drawn.right_answer(), *map(drawn.wrong_answer, drawn.mistakes)]:
            for typed in attempts(value):
                verdict, (is_right, said) = drawn.judge(typed), marked_by_moodle(answers, typed)
                assert is_right == (verdict.status == "correct")
                assert verdict.mistake is None or said == verdict.message


def test_moodle_has_a_blank_for_each_part_and_its_feedback_stays_text(kinds):
    for seed, question in zip(SEEDS, in_moodle(kinds["products"]), strict=True):
        drawn = kinds["products"].draw(seed)
        blanks = []
        for blank in re.findall(r"\{1:NUMERICAL:(.*?)\}", question.findtext("questiontext/text")):
            found = [re.fullmatch(r"%(\d+)%([-\d.]+):([\d.]+)#?(.*)", x) for x in blank.split("~")]
            blanks.append([(*x.groups()[:3], html.unescape(x[4])) for x in found])
        right = drawn.right_answer()
        assert question.get("type") == "cloze" and len(blanks) == 3
        for part, answers in enumerate(blanks):
            for typed in attempts(right[part]):
                verdict = drawn.judge((*right[:part], typed, *right[part + 1 :]))
                assert marked_by_moodle(answers, typed)[0] == (verdict.status == "correct")
        slip = drawn.mistakes[0]
        assert marked_by_moodle(blanks[0], drawn.wrong_answer(slip)[0]) == (False, slip.feedback)


def test_moodle_has_the_options_and_the_figure(kinds):
    [question], drawn = in_moodle(kinds["guess_r"], [5]), kinds["guess_r"].draw(5)
    for letter, answer in zip("abc", question.iterfind("answer"), strict=True):
        verdict = drawn.judge(letter)
        assert answer.findtext("text").startswith(f"<p>({letter}) ")
        assert (answer.get("fraction") == "100") == (verdict.status == "correct")
        said = html.unescape(answer.findtext("feedback/text"))
        assert said == ("" if verdict.mistake is None else f"<p>{verdict.message}</p>")
    file, text = question.find("questiontext/file"), question.findtext("questiontext/text")
    assert f"@@PLUGINFILE@@/{file.get('name')}" in text
    assert base64.b64decode(file.text).startswith(b"\x89PNG")
    assert r"\(r\)" in text and "ignore" not in text and text.startswith("<p>Which")


def marked_by_canvas(item, typed):
    """Its importer takes every range for a right answer, and its page keeps four decimals."""
    entered = Decimal(typed).quantize(Decimal("0.0001"), ROUND_HALF_UP)
    lows, highs = (item.iterfind(f".//{{*}}{tag}") for tag in ("vargte", "varlte"))
    return any(
        Decimal(x.text) <= entered <= Decimal(y.text) for x, y in zip(lows, highs, strict=True)
    )


@pytest.mark.parametrize("name", ["f_from_sums", "products"])
def test_canvas_accepts_every_right_answer_and_no_mistake(kinds, name):
    _, groups = in_canvas(kinds[name])
    assert sum(Decimal(x.findtext(".//{*}points_per_item")) for x in groups) == 1
    for part, group in enumerate(groups):
        for seed, item in zip(SEEDS, group.iterfind("{*}item"), strict=True):
            question, text = Question(kinds[name], seed), item.findtext(".//{*}mattext")
            assert len(groups) == len(question.values)
            assert (f"asked for: Part {part + 1}." in text) == (len(groups) > 1)
            asked = re.search(r"Multiply your answer by ([\d,]+)", text)
            factor = int(asked[1].replace(",", "")) if asked else 1
            right, drawn = question.values[part], kinds[name].draw(seed)
            for typed in attempts(right):
                answer = [*question.values[:part], typed, *question.values[part + 1 :]]
                if drawn.judge(answer).status == "correct":
                    assert marked_by_canvas(item, typed * factor)
            assert not marked_by_canvas(item, right * factor * 1.07)
            said = html.unescape("".join(item.itertext()))
            for values, feedback in question.slips:
                if values[part] != right:
                    assert not marked_by_canvas(item, values[part] * factor)
                    assert feedback in said


def test_canvas_has_the_options_and_the_figure_and_hides_the_solutions(kinds):
    archive, [group] = in_canvas(kinds["guess_r"], [5])
    drawn = kinds["guess_r"].draw(5)
    [scoring] = group.findall(".//{*}respcondition[@continue='No']//{*}varequal")
    label = group.find(f".//{{*}}response_label[@ident='{scoring.text}']")
    assert label.findtext(".//{*}mattext").startswith(f"<p>({drawn.right_answer()}) ")
    links = {x.get("linkrefid") for x in group.iterfind(".//{*}displayfeedback")}
    assert links == {x.get("ident") for x in group.iterfind(".//{*}itemfeedback")}
    assert len(links) == 3
    figure = re.search(r"FILEBASE%24/(.*?)\"", group.findtext(".//{*}mattext"))[1]
    assert archive.read(figure).startswith(b"\x89PNG")
    [settings] = [archive.read(x) for x in archive.namelist() if x.endswith("meta.xml")]
    assert b"<hide_results>always<" in settings


def test_moodle_shows_a_scheme_only_to_the_marker():
    kind = catalogue.look_up("D5.21")
    _, essay = ElementTree.fromstring(moodle_xml("Q", [[Question(kind, 1, points=5)]]))
    assert (essay.get("type"), essay.findtext("defaultgrade")) == ("essay", "5")
    marking = essay.find("graderinfo")
    assert "out of 5" in marking.findtext("text") and "Finds the int" in marking.findtext("text")
    essay.remove(marking)
    assert not re.search("scheme|Finds the int", "".join(essay.itertext()))


def test_canvas_has_an_essay_and_no_scheme():
    kind = catalogue.look_up("D5.21")
    archive = zipfile.ZipFile(BytesIO(canvas_zip("Q", [[Question(kind, 1, points=5)]])))
    text = b"".join(map(archive.read, archive.namelist())).decode()
    for expected in ("essay_question", "(Variant 1)", "per_item>5.00<", "<points_possible>5<"):
        assert expected in text
    assert not re.search("scheme|Finds the int|setvar", text)


def test_each_part_has_its_label_and_its_points(kinds):
    kinds["products"].labels = ("x <&> {y}", "mean", "ratio")
    pools = [[Question(kinds["products"], 1, points=6)]]
    _, cloze = ElementTree.fromstring(moodle_xml("Q", pools))
    text = cloze.findtext("questiontext/text")
    assert "x &lt;&amp;&gt; &#123;y&#125; (2 points): {2:NUMERICAL:" in text
    archive = zipfile.ZipFile(BytesIO(canvas_zip("Q", pools)))
    quiz = archive.read(archive.namelist()[1]).decode()
    assert quiz.count("per_item>2.00<") == 3 and "asked for: mean (2 points)." in quiz
