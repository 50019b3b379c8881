"""From bytes to text in which things that look the same are the same."""

import re
import unicodedata
from json import detect_encoding

from lmteach.errors import LmteachError

SAVE_AS_CSV = "Save it as CSV UTF-8 or as xlsx."
OTHER_FORMATS = re.compile(
    rb"\xd0\xcf\x11\xe0|\x1f\x8b|%PDF|PAR1[\x00-\x1f]|RD[XA]\d\n|\$FL[23]@|<stata_dta>|\{\\rtf"
)
MARKUP = re.compile(r'\s*(?:<(?:!doctype|!--|html|head|\?xml|table)|\[?\s*\{\s*")', re.IGNORECASE)
INVISIBLE = re.compile("[\u200b\ufeff]")
ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")


def decode(content: bytes) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with every line ending in \\n."""
    from bs4.dammit import UnicodeDammit

    if not content:
        return ""
    if OTHER_FORMATS.match(content):
        raise LmteachError(
            "It is in another format, such as xls, a workbook with a password, "
            f"a compressed file or a statistics program's own. {SAVE_AS_CSV}"
        )
    # Encodings are tried in a fixed order: statistical guessers get short files wrong.
    unicode = detect_encoding(content)
    decoded = UnicodeDammit(content, user_encodings=[unicode, "windows-1252"])
    text = decoded.unicode_markup or ""
    known = (decoded.original_encoding or unicode).startswith((unicode[:5], "windows-1252"))
    if not known or decoded.contains_replacement_characters:
        raise LmteachError(f"It is not text in UTF-8, UTF-16 or Windows-1252. {SAVE_AS_CSV}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise LmteachError(f"It is not plain text: line {line} holds a NUL byte. {SAVE_AS_CSV}")
    if MARKUP.match(text[:1000]):
        raise LmteachError(
            "It is a web page, XML or JSON, not a table. "
            "Use the CSV file itself: on a site, look for a link called Raw or Download."
        )
    return normalise(text.removesuffix("\x1a"))


def normalise(text: str) -> str:
    """Give accents and spaces one spelling each, so that a level does not split in two."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", ODD_SPACE.sub(" ", INVISIBLE.sub("", text)))
