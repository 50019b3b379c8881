"""The prose quotes what the code printed."""

from collections import Counter
from functools import cache

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lmteach.verify.prose import Evidence, quoted

from ..lessons.notebook import PATHS, each, read

WHOLE_NUMBERS = {"lmteach": {"whole_numbers": True}}
OUTPUT = "r = 0.7707306, slope -0.3184, p = 2.43e-09, R2 0.594, mean 3932.7997, 236 rows, 48 lost"
PROSE = (
    r"So $r=0.77$, it falls by 0.318, $p = 2.4 \times 10^{-9}$, 59.4% and \$3,932.80, "
    r"with $n = 236$ and 48 lost."
)


def unsupported(*cells, metadata=WHOLE_NUMBERS):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    faults = Evidence(new_notebook(cells=cells, metadata=metadata)).faults()
    return [fault.message.split()[0] for fault in faults]


def printing(text, source=""):
    return new_code_cell(source, outputs=[new_output("stream", text=text)])


@cache
def evidence_of(path):
    return Evidence(new_notebook(cells=read(path).cells, metadata=WHOLE_NUMBERS))


@each(PATHS)
def test_each_figure_in_the_prose_matches_an_output(path):
    faults = [fault.describe(read(path)) for fault in evidence_of(path).faults()]
    if faults:
        pytest.fail("\n".join([*faults, "See docs/verifying.md."]), pytrace=False)


@pytest.mark.sweep
def test_few_changed_digits_in_the_course_would_match_by_luck():
    changed, lucky = Counter(), Counter()
    for evidence in map(evidence_of, PATHS):
        for figure in filter(evidence.supports, evidence.figures):
            if figure.is_bound:
                continue
            kind = min(len(figure.text.lstrip("+-")), 3) if figure.is_whole else "decimal"
            slips = list(figure.with_one_digit_changed())
            changed[kind] += len(slips)
            lucky[kind] += sum(map(evidence.supports, slips))
    caught = {kind: 1 - lucky[kind] / changed[kind] for kind in changed}
    print(caught, changed)
    for kind, least in {"decimal": 0.95, 3: 0.95, 2: 0.80}.items():
        assert caught[kind] >= least, "Quote more digits, or print fewer numbers beside the prose."


def test_changing_any_digit_of_a_figure_fails():
    assert unsupported(printing(OUTPUT), PROSE) == []
    base = PROSE.index("10^")
    places = [i for i, c in enumerate(PROSE) if c.isdigit() and i not in (base, base + 1)]
    for place in places:
        for digit in set("0123456789") - {PROSE[place]}:
            changed = PROSE[:place] + digit + PROSE[place + 1 :]
            assert unsupported(printing(OUTPUT), changed), changed


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"$\hat\beta_3 = -0.78$, or −1.5.", ["-0.78", "-1.5"]),
        (r"$a-0.78$ and 0.1-0.3", ["0.78", "0.1", "0.3"]),
        (r"$r\approx0.77$, $59.4\%$, 12 per cent", ["0.77", "59.4%", "12%"]),
        (r"2.4 × 10⁻⁹, $1.2\cdot 10^5$, 3E-4", ["2.4e-9", "1.2e5", "3E-4"]),
        (r"$3{,}932.8$ and .25", ["3932.8", ".25"]),
        ("It has 53,940 rows in 7 groups, with $n = 236$.", ["53940", "7", "236"]),
        ("A mean of 1985 g, and 2000 draws", ["1985", "2000"]),
        ("From $35 to $48, where p < 0.002 and t > 3.1", ["35", "48", "0.002", "3.1"]),
        ("The _slope is 4.5_ and **17**", ["4.5", "17"]),
        ("_3.75_, __3.74__ and (_-12_)", ["3.75", "3.74", "-12"]),
        ("For example 3.84, mean volume 30.2, the figure 81", ["3.84", "30.2", "81"]),
        ("Each week 12 fail, in steps 0.25 or, for example 37%", ["12", "0.25", "37%"]),
        ("In week 12, step 3 and steps 4 to 6, with TABLE 3.1", []),
        ("```python\n# Problem 1\nx = 12\n```\nIt is 34.", ["34"]),
        ("Exercises 4.2 and 4.10, Section 3.1, **Figure 2.1.** R 4.5.3, Python 3.12", []),
        ("Chapter 12, chapters 3 to 5, **Step 4**, pages 17–21, the 3rd, in 3D, HC3", []),
        ("Davis (1990), (Ezekiel, 1930), in 1974, from 1947 to 1962, 3 May 1973, the 1920s", []),
        (
            r"$x_{12}^3 + \sqrt{49 + 4} - \frac{3}{n - 4}$, $10^{-16}$, x³ and $$\log 10 \tag{7}$$",
            [],
        ),
        ("## 3 Results\n\n3. An item[^4], as in [12]", []),
        ('<img src="a.png" width="300"> <!-- 45 --> `head(10)` [07 Factors](07_a.ipynb)', []),
        ('`lt.hint("4.2")` [a link](https://example.org/10.1000)', []),
        (
            "```python\nx = 1.25\n```\n\n~~~\n3.75\n~~~\n\n> ````\n> ```\n> 4.5\n> ````\n6.5",
            ["6.5"],
        ),
        (r"$$y \tag{5.1}$$ Equation (5.1), equations (5.1) and (D.2), eq. (3.2), Slide 3", []),
        ("See figure 3.1, tables 2.1 and 2.2, Algorithm 6.1 and pandas 2.2 (CC BY 4.0)", []),
        ("By formula~(5.1), 3.75 (4.25)", ["3.75", "4.25"]),
        ("It is +0.78, $a+0.77$ or +/-0.76", ["+0.78", "0.77", "0.76"]),
        ("## References\n\n*The American Statistician* 27, 17–21.", []),
    ],
)
def test_tells_a_figure_from_a_name(text, found):
    assert [figure.text for figure in quoted(text)] == found


def test_a_minus_sign_and_extra_digits_count():
    assert unsupported(printing("0.77"), "-0.77, 0.771") == ["-0.77", "0.771"]


@pytest.mark.parametrize(
    ("words", "passes"),
    [
        ("3,963", True),
        ("3,960", False),
        ("about 4,000", True),
        ("about 3,900", False),
        ("more than 3,900", True),
        ("more than 3,800", False),
        ("under 3,970", True),
    ],
)
def test_only_a_hedged_whole_number_is_rounded_to_its_zeros(words, passes):
    assert (unsupported(printing("3962.8"), words) == []) == passes


def test_far_evidence_must_be_unmistakable():
    between = printing("5.5"), printing("6.5")
    assert unsupported(printing("0.771"), *between, "0.77") == []
    assert unsupported(printing("0.771"), printing("0.712"), *between, "0.77") == ["0.77"]
    assert unsupported(printing("0.771"), printing("0.712"), *between, "0.771") == []


def test_a_figure_quoted_beside_its_output_may_be_repeated_anywhere():
    between = printing("0.712"), printing("5.5"), printing("6.5")
    assert unsupported(printing("0.771"), "r is 0.77.", *between, "Again, 0.77.") == []


def test_a_marked_given_needs_no_output():
    assert unsupported("Take 180 cm, 2.5 kg and 1,200.\n\n<!-- given: 180, 2.5, 1,200 -->") == []
    assert unsupported("Take 190 cm.\n\n<!-- given: 180 -->") == ["190"]


def test_a_whole_number_may_be_typed_in_the_code_or_count_the_rows_of_a_data_set():
    cell = new_code_cell('draws = 5_000\ncars = lt.load("cars")')
    assert unsupported(cell, "5,000 draws of 50 cars, not 60") == ["60"]


def test_a_written_problem_may_set_its_own_givens():
    assert unsupported("### Problem 1.1\n\nSimulate a slope of 1.25.", "It is 1.25.") == ["1.25"]


def test_only_an_exercise_takes_decimals_from_its_code():
    cell = new_code_cell("slope = 1.25")
    assert unsupported("### Exercise 1.1\n\nTake 1.25, and 40 rows.", cell) == []
    assert unsupported("Take 1.25.", cell) == ["1.25"]


def test_an_assignment_sets_its_own_whole_numbers():
    task = new_markdown_cell("In 150 words, explain 0.83.", metadata={"nbgrader": {"task": True}})
    assert unsupported(task) == ["0.83"]


def test_whole_numbers_are_checked_only_on_request():
    assert unsupported("Take 180 rows, and 2.75.", metadata={}) == ["2.75"]
    assert unsupported("Take 180 rows, and 2.75.") == ["180", "2.75"]


def test_a_plus_sign_counts():
    assert unsupported(printing("-0.7812"), "It falls by 0.78, and r is +0.78.") == ["+0.78"]
    assert unsupported(printing("0.7812"), "r is +0.78.") == []


@pytest.mark.parametrize(
    ("words", "output", "passes"),
    [
        ("p < 0.001", "0.31", False),
        ("$p < .05$", "0  -2.5  0.31", False),
        (r"$p \le 0.01$", "0.31", False),
        ("The p-value is below 0.001", "0.31", False),
        ("p < 0.002", "0.0024", False),
        ("*p* > 0.05", "1  0.003  4.2", False),
        ("p > 0.05", "0.31", True),
        ("p < 0.001", "P>|t| 0.000", True),
        ("p < 0.0001", "2.4e-09", True),
        ("p < 2e-16", "<2e-16", True),
        ("We reject when p < 0.05", "0.31", True),
        ("The rule is p < 0.05. <!-- given: 0.05 -->", "0.31", True),
    ],
)
def test_a_bound_on_a_p_value_must_hold(words, output, passes):
    assert (unsupported(printing(output), words) == []) == passes


def test_a_bound_that_holds_for_one_test_says_nothing_of_another():
    later = printing("5.5"), printing("0.31"), "Again p < 0.001."
    assert unsupported(printing("0.0002"), "p < 0.001", *later) == ["0.001"]


def test_the_clock_is_no_evidence():
    assert unsupported(printing("Time: 16:58:09"), "There are 58 rows.") == ["58"]


def test_only_a_speakers_notes_may_give_minutes_freely():
    notes = {"slideshow": {"slide_type": "notes"}}
    words = "Allow 5 minutes, or 10 to 15 min, for Slide 3 and its 48 rows."
    assert unsupported(new_markdown_cell(words, metadata=notes)) == ["48"]
    assert unsupported("The mean wait is 15 minutes.") == ["15"]
