"""Numbers as people type them: 1234.5, 1,234.5, 1.234,5 or 1 234,5."""

import math
import re

POINT, COMMA = ".", ","
_MOST_DIGITS = 15  # Of a whole number. A float, and so JSON or a spreadsheet, would round more.
# Full-width forms, and the true minus sign. NFKC would also make 23 of 2³.
_PLAIN = {0xFEE0 + it: it for it in range(0x21, 0x7F)} | {0x2212: ord("-")}
_UNIT = re.compile(r"^(?P<sign>-?)(?P<before>[$€£¥₹]) ?| ?(?P<after>[$€£¥₹%])$")


def _pattern(mark: str, groups: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<by>[{groups} '\u2019])(\d{{2,3}}(?P=by))*\d{{3}}"
    # With a bare exponent, 12E3, it is more likely a code; with a plus and seven digits, a phone.
    return re.compile(
        rf"(?P<sign>-|\+(?![\d ]{{7}})|)(?P<whole>0|[1-9]\d*|{grouped}|(?=[{mark}]))"
        rf"([{mark}](?P<part>\d+))?(?P<power>[eE](?(part)[+-]?|[+-])\d{{1,3}})?",
        re.ASCII,
    )


_PATTERNS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


def readings(text: str) -> dict[str, int | float]:
    """The number that a text is with a decimal point, and with a decimal comma, where it is one."""
    if text.isascii() and text.isdigit():
        plain = len(text) <= _MOST_DIGITS and (text[0] != "0" or text == "0")
        return dict.fromkeys(_PATTERNS, int(text)) if plain else {}
    text = re.sub(r"\s", " ", text).translate(_PLAIN)
    text = _UNIT.sub(r"\g<sign>", text, count=1)
    found = {mark: _number(pattern.fullmatch(text)) for mark, pattern in _PATTERNS.items()}
    return {mark: number for mark, number in found.items() if number is not None}


def _number(parts: re.Match[str] | None) -> int | float | None:
    if not parts or not (parts["whole"] or parts["part"]):
        return None
    if len(whole := re.sub(r"\D", "", parts["whole"])) > _MOST_DIGITS:
        return None
    number = float(f"{parts['sign']}{whole}.{parts['part'] or 0}{parts['power'] or ''}")
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 10**_MOST_DIGITS else number


def unit(text: str) -> str:
    """The currency or per cent sign that `readings` passes over, if there is one."""
    return found["before"] or found["after"] if (found := _UNIT.search(text)) else ""
