"""Decoding a file, and giving characters that look alike one spelling."""

import re
import unicodedata

import chardet

from lmteach.errors import LmteachError, warn

SAVE_AS_CSV = "Save it as CSV UTF-8 or as xlsx."
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WINDOWS = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 936, 949, 950)]
MARKUP = re.compile(
    r'\s*(?:<(?:!doctype|!--|html|head|\?xml|table)|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.IGNORECASE
)
INVISIBLE = re.compile("[\u200b\ufeff]")
ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")
# This turns digits and punctuation into spaces. They are never part of a longer character.
WORD_BREAKS = bytes.maketrans(bytes(range(64)), 64 * b" ")
# Short units and prices in Windows-1252, such as m³, °C and £. They belong to no language.
UNIT = re.compile(rb"[A-Za-z]?[\x80\xa3\xb0-\xb2\xb5][A-Za-z]?|[ckm]?m[\xb2\xb3]")
FOREIGN_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")


def decode(content: bytes, encoding: str | None = None) -> str:
    """A file's text, with every line ending in \\n."""
    content = content.removesuffix(b"\x1a")  # DOS ended its files with this mark.
    chosen = encoding or chardet.detect(
        _evidence(content),
        include_encodings=UNICODE + WINDOWS,
        compat_names=False,
        empty_input_encoding="cp1252",
        max_bytes=len(content) + 1,
    ).get("encoding")
    try:
        text = content.decode(chosen or "utf-8")
    except (LookupError, TypeError):
        raise LmteachError(f'There is no encoding {chosen!r}. Try encoding="cp1252".') from None
    except UnicodeError:
        raise LmteachError(
            f"It is not text in {chosen or 'a known encoding'}. If it is text, name its encoding, "
            f'such as encoding="cp1252". Otherwise: {SAVE_AS_CSV}'
        ) from None
    western = content.decode("cp1252", "replace") if chosen in WINDOWS else text
    if not encoding and text != western:
        usual = set(FOREIGN_WORD.findall(western))
        word = next((word for word in FOREIGN_WORD.findall(text) if word not in usual), text[:20])
        warn(
            f"The file's encoding was guessed to be {chosen}, which gives {word!r}. If that is "
            f'right, pass encoding="{chosen}". If not, try encoding="cp1252" (western Europe).'
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise LmteachError(
            f"It is not plain text: line {line} holds a NUL byte. If every line does, pass "
            f'encoding="utf-16-le". Otherwise: {SAVE_AS_CSV}'
        )
    if MARKUP.match(text[:1000]):
        raise LmteachError(
            "It is a web page, a document, XML or JSON, not a table. "
            "Use the CSV file itself: on a site, look for a link called Raw or Download."
        )
    return normalise(text)


def _evidence(content: bytes) -> bytes:
    """The words that are not ASCII, which the rest would drown. UTF-16 has NULs, and no words."""
    if b"\0" in content or content.isascii():
        return content
    words = dict.fromkeys(content.translate(WORD_BREAKS).split())
    return b" ".join(word for word in words if not (word.isascii() or UNIT.fullmatch(word)))


def normalise(text: str) -> str:
    """Give accents and spaces one spelling each, so that a level does not split in two."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", ODD_SPACE.sub(" ", INVISIBLE.sub("", text)))
