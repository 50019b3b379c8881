"""Reading numbers as prose, TeX and outputs write them."""

import re

SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
NUMBER = re.compile(
    r"(?P<minus>(?<![\w)\]}%-])-)?(?<![\d.])(?<![A-Za-z_])"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w)])\.\d+)(?!\.?\d)"
    r"(?P<exponent>[eE][-+]?\d{1,3})?(?P<percent>%)?"
)

# These words also lead up to results, as in "mean volume 30.2" and "for example 3.9".
EVERYDAY = "part|week|lab|volume|example|step|figure|table|cell"
PART = (
    r"(?:(?i:chapter|section|appendix|page|lecture|edition|exercise|problem|question|assumption"
    r"|equation|theorem|lemma|definition|algorithm|listing|task|slide|version)"
    rf"|{EVERYDAY.title()}|{EVERYDAY.upper()})"
)
NO_ARTICLE = "".join(rf"(?<!\b(?i:{word}) )" for word in ("a", "an", "the", "each", "every", "per"))
LABEL = r"(?:[A-Z]?\.?\d+(?:\.\d+)*[a-z]?\b)"
EQUATION = rf"\$?\({LABEL}\)\$?"
COUNT = r"\d\d?(?![\d%]|[.,]\d)"
AND = r"(?:[,–-]|,?\s+(?:and|or|to))\s*"
MORE_LABELS = rf"(?:{AND}{LABEL})*"
YEAR = r"(?:1[6-9]|20)\d\d[a-z]?(?![\w%]|[.,]\d)"
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
DAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"
CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+|,\d{3}(?= ))?)?(?: ?[AP]M)?(?:Z| ?[-+]\d\d:?00| UTC)?"
# A date or a time in an output. A bare 10:30 may be a ratio or a slice, so it does not count.
DATE_OR_TIME = re.compile(
    rf" *(?<![\w.])(?:{DAY}{MONTH} +\d\d? {CLOCK}(?: [A-Z]{{3,4}})? {YEAR}"
    rf"|{DAY}(?:\d{{4}}[-/][01]\d[-/][0-3]\d|\d\d?/\d\d?/(?:19|20)?\d\d|\d\d\.\d\d\.\d{{4}}"
    rf"|(?:\d\d?[ -]{MONTH}[ -]|{MONTH} \d\d?, ){YEAR})(?:(?:T|,? | at ){CLOCK})?"
    rf"|(?:(?=\d+:\d\d(?::| ?[AP]M))|(?<=[Tt]ime: )|(?<=\bat )){CLOCK}"
    r"|datetime\.date(?:time)?\([\d, ]+)(?!\.?\d) *"
)
# Numbers that name something, and so are no result.
NAMES = re.compile(
    "|".join(
        [
            rf"\b(?:{PART}[sS]|[Pp]p\.)\s+{LABEL}{MORE_LABELS}",
            rf"(?:\b{PART}|(?i:\b(?:ch|fig|eq|vol)\.)|§)\s*{LABEL}|\bModel \d\b",
            rf"(?i:\b(?:equations?|formula[es]?|eqn?s?\.?))[\s~]*{EQUATION}(?:{AND}{EQUATION})*",
            rf"{NO_ARTICLE}\b(?:figure|table)s?\s+{LABEL}{MORE_LABELS}",
            rf"{NO_ARTICLE}\b(?:{EVERYDAY})(?:s\s+{COUNT}{MORE_LABELS}|\s*{COUNT})",
            r"\b(?i:python|pandas|numpy|scipy|statsmodels|matplotlib|CC.BY[-A-Z]*) \d[\d.]*",
            r"\b\d+(?:st|nd|rd|th|-?D)\b|\b[A-Z]{2,}-\d+\b",
            rf"\b\d{{4}}-\d\d-\d\d\b|(?:\b\d\d? )?\b{MONTH}(?: \d\d?\b,?)? {YEAR}",
            r"\b\d{3}0s\b",
            rf"(?<=[\w*.] )\({YEAR}\)|(?<=[A-Za-z*.]), {YEAR}(?=[);])",
            rf"(?i:\b(?:in|since|until|before|after|year))\s+{YEAR}",
            rf"\b(?:of|for)\s+{YEAR}(?!\s+(?!from\b)\w)",  # Unless a unit or a noun follows.
            rf"\b(?:[Ff]rom|[Bb]etween)\s+{YEAR}\s+(?:to|and)\s+{YEAR}",
            r"^#+ [*(]*\d[\d.]*|^[ >]*\d+[.)] |\[\^?\d+\](?!\()",  # Headings, lists and footnotes.
            r"(?<=\[)\d\d?\b(?![.,%])(?=[^\]]*\]\()|\]\([^)]*\)|https?://\S+|\bdoi:\S+",  # Links.
            r'\b(?:check|hint|solution)\(\s*"[\w.]+"|`"\w+\.\d+"`',  # The ids of exercises.
        ]
    ),
    re.MULTILINE,
)
POWER_OF_TEN = re.compile(r"(?<=\d)\s*(?:\\times|\\cdot|[×·])\s*10\^\{?([-+]?\d+)\}?")
SCRIPT = re.compile(r"(?:\b\d+)?\^(?:\{[^{}]*\}|\d)|(?<=[\w})])_(?:\{[^{}]*\}|\d)")


def respell_numbers(text: str) -> str:
    r"""Text with each number in one spelling, and without exponents and subscripts.

    >>> respell_numbers(r"x_1^2 is −1{,}200 \times 10^{-3}, or 5 per cent")
    'x{}{} is -1,200e-3, or 5%'
    """
    text = text.replace("−", "-").replace("{,}", ",").replace("{.}", ".").replace("+/-", "±")
    text = re.sub(r"\\[,;! ]|\\(?:tag\*?|label|eqref|ref)\{[^}]*\}", " ", text)
    text = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda m: f"^{{{m[0].translate(SUPERSCRIPTS)}}}", text)
    text = re.sub(r"(?<=\d)_(?=\d{3})", "", text)
    text = re.sub(r"(?<![^\s(*])_+(?=[-.\d])", "", text)  # Markdown's emphasis, as in _3.9_.
    text = SCRIPT.sub("{}", POWER_OF_TEN.sub(r"e\1", text))
    text = re.sub(r"(\$?) ?(?:\\?%|per ?cent\b)", r"%\1", text)
    return re.sub(r"(\\[a-zA-Z]+)(?=[-\d])", r"\1 ", text.replace(r"\approx", "≈"))


def numbers(text: str) -> list[str]:
    """Every number in some text.

    >>> numbers("3,932.8 and 2.4 × 10⁻⁹")
    ['3932.8', '2.4e-9']
    """
    return [match[0].replace(",", "") for match in NUMBER.finditer(respell_numbers(text))]
