"""Dates as people type them. Each becomes as much of 2019-06-30T14:05:00 as it gives."""

import re
from datetime import date, datetime, timedelta

DAY_FIRST, MONTH_FIRST = "day", "month"
ISO = re.compile(r"\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d)?)?)?)?", re.ASCII)

# In English, German, French, Spanish, Italian and Dutch. Three letters or more are enough.
_MONTHS = (
    "january januar janvier enero gennaio januari",
    "february februar février febrero febbraio februari",
    "march märz mars marzo maart mrz",
    "april avril abril aprile",
    "may mai mayo maggio mei",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août agosto augustus",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre diciembre dicembre",
)
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, start=1)
    for name in names.split()
    for length in range(3 + name.startswith("jui"), len(name) + 1)
}
# A zone is passed over: a picture's time is that of the clock where it was taken.
_TIME = re.compile(
    r"(?:,? |t)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?$"
)
_YEAR, _NAME = r"(?P<y>\d{4}|\d\d)", r"(?P<m>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?"
_BOTH = (DAY_FIRST, MONTH_FIRST)
_FORMS = [
    (re.compile(form), orders)
    for form, orders in [
        (r"(?P<y>\d{4})(?:[-/](?P<m>\d\d))?", _BOTH),
        (r"(?P<y>\d{4})(?P<by>[-/:.])(?P<m>\d\d?)(?P=by)(?P<d>\d\d?)", _BOTH),
        (r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)", _BOTH),
        (r"(?P<m>\d\d?)[/.](?P<y>\d{4})", _BOTH),
        (rf"(?P<d>\d\d?)(?P<by>[-/]|\. ?)(?P<m>\d\d?)(?P=by){_YEAR}", (DAY_FIRST,)),
        (rf"(?P<m>\d\d?)(?P<by>[-/])(?P<d>\d\d?)(?P=by){_YEAR}", (MONTH_FIRST,)),
        (rf"{_DAY}[- /](?:of |de )?{_NAME},?[- /](?:de )?{_YEAR}", _BOTH),
        (rf"{_NAME} {_DAY},? {_YEAR}", _BOTH),
        (rf"{_NAME},?[- ](?P<y>\d{{4}})", _BOTH),
    ]
]
_LONGEST = 60
_SERIAL, _DAY_ZERO = re.compile(r"[1-6]\d{4}([.,]\d+)?"), datetime(1899, 12, 30)


def readings(text: str) -> dict[str, str]:
    """The date that a text is with the day first, and with the month first, where it is one."""
    if len(text) > _LONGEST:
        return {}
    text, found = " ".join(text.casefold().split()), dict[str, str]()
    if time := _TIME.search(text):
        text = text[: time.start()]
    for form, orders in _FORMS:
        if (parts := form.fullmatch(text)) and (iso := _iso(parts.groupdict(), time)):
            found |= dict.fromkeys(orders, iso)
            if len(found) == len(_BOTH):
                break
    return found


def readings_or_serial(text: str) -> dict[str, str]:
    """For a column that is meant for dates. A spreadsheet may have saved its count of days."""
    if not _SERIAL.fullmatch(text):
        return readings(text)
    seconds = round(float(text.replace(",", ".")) * 86_400)
    when = (_DAY_ZERO + timedelta(seconds=seconds)).isoformat()
    return dict.fromkeys(_BOTH, when.removesuffix("T00:00:00"))


def guess_in(text: str) -> str | None:
    """What had to be assumed of a text that was read as a date, if anything."""
    if _SERIAL.fullmatch(text):
        return "looks like a spreadsheet's count of days"
    return None if re.search(r"\d{4}", text) else "has no century"


def _iso(parts: dict[str, str | None], time: re.Match[str] | None) -> str | None:
    year, month, day = int(parts["y"] or 0), parts["m"], parts.get("d")
    if len(parts["y"] or "") == 2:  # The last such year, up to this one.
        year = date.today().year - (date.today().year - year) % 100
    number = 1 if not month else int(month) if month.isdecimal() else _MONTH_OF.get(month, 0)
    hour, minute, second = (int(it or 0) for it in time.groups()[:3]) if time else (0, 0, 0)
    if time and time[4]:
        hour = hour % 12 + 12 * (time[4] == "p")
    try:
        whole = datetime(year, number, int(day or 1), hour, minute, second).isoformat()
    except ValueError:
        return None
    if time:
        return whole[: 19 if time[3] else 16] if day else None
    return whole[: 10 if day else 7 if month else 4]
