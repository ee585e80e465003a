"""The marks that reports are drawn with, and users' text made safe to show."""

import locale
import sys
import unicodedata
from typing import NamedTuple


class Glyphs(NamedTuple):
    passed: str
    failed: str
    bar: str  # a cell filled by eighths, or by whatever steps the locale has
    ellipsis: str
    series: str
    bound: str
    axis: str  # vertical, tick, corner, horizontal


UNICODE = Glyphs("✓", "✗", "▏▎▍▌▋▊▉█", "…", "●○", "·", "│┤└─")
ASCII = Glyphs("ok", "FAILED", "#", "...", "*o", ".", "|++-")
# Marks that reorder the text around them, and two codes that XML cannot hold, even escaped.
_UNSAFE = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"


def glyphs_for_stdout() -> Glyphs:
    # Python writes UTF-8 even under the C locale, whose terminal may not read it.
    encodings = [sys.stdout.encoding] + [locale.getencoding()] * (sys.platform != "win32")
    return UNICODE if all("utf" in encoding.lower() for encoding in encodings) else ASCII


def printable(text: str) -> str:
    """Control characters spelt out, so that a label cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) else c for c in text)


def _is_control(character: str) -> bool:
    category = unicodedata.category(character)
    return category in ("Cc", "Cs", "Zl", "Zp") or character in _UNSAFE
