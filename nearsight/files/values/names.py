"""The names of fields, and the values that they can hold."""

import re
import unicodedata
from functools import lru_cache

from nearsight.errors import NearsightError
from nearsight.files.names import folded

Scalar = str | int | float
Value = Scalar | list[str]

MEASURED = ("path", "folder", "category", "width", "height")  # Every image has these of itself.
EMBEDDED = ("taken", "camera", "title", "description", "keywords", "rating")
POSITION = ("latitude", "longitude")
BUILT_IN = (*MEASURED, "split", *EMBEDDED, *POSITION, "set")
IN_SET = "set="  # With a set's name, the field that its members have in the store.
LONGEST = 200

_POSITION_WORD = re.compile(
    r"gps|latitud|longitud|^geo ?(location|position|tag|point|hash)s?$"
    r"|^((geo|decimal|center|centre|location) )?(lat|lon|lng|long|lat ?(lon|lng|long))"
    r"( (deg|degrees|dd|wgs ?84))?$|^coords$"
    r"|(breiten|längen|breedte|lengte)gra+d|^[ck]o[oö]rd(inat|onn|enad)"
)
_DEGREES = re.compile(r"[-+]?\d{1,2}[.,]\d{3,}°? ?[NS]?[,; ] *[-+]?1?\d{1,2}[.,]\d{3,}")
_DATE_WORD = re.compile(r"\b(taken|date[ds]?|datetime|datum|fecha|created|acquired|when)\b|datum$")
_NUMBERING_WORD = re.compile(
    r"\b(id|no|nr|number|accession|inventory|inv|ref|reference|code|sku|isbn|zip|postcode|phone"
    r"|version|serial|shelfmark)\b(?! of\b)|nummer$"
)


def tidy(name: str) -> str:
    """A name on one line, spelt as the built-in field if it is one."""
    name = " ".join(unicodedata.normalize("NFC", name).split())[:LONGEST]
    return folded(name) if folded(name) in BUILT_IN else name


def of_column(heading: str) -> str:
    """A catalogue's `height` is its object's, and must not pass for the picture's."""
    name = tidy(heading)
    return f"table_{name}" if name in MEASURED or folded(name).startswith(IN_SET) else name


def checked(name: object, what: str) -> str:
    """What a user gave as the name of a field or a set."""
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST:
        raise NearsightError(f"{what} needs a name of 1 to {LONGEST} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise NearsightError(f"{what}'s name must be one line.")
    return " ".join(unicodedata.normalize("NFC", name).split())


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).strip().casefold()


@lru_cache(1024)
def _names_a_position(name: str) -> bool:
    return bool(_POSITION_WORD.search(_words(name)))


def is_position(name: str, value: object = None) -> bool:
    """Whether a field tells where on Earth a picture was taken."""
    in_degrees = isinstance(value, str) and _DEGREES.match(value.lstrip("( "))
    return bool(in_degrees) or _names_a_position(name)


def suggests_dates(name: str) -> bool:
    return bool(_DATE_WORD.search(_words(name)))


def suggests_numbering(name: str) -> bool:
    """Whether its digits are likely to name things, and not to measure them."""
    return bool(_NUMBERING_WORD.search(_words(name))) and not suggests_dates(name)


def split_list(text: str, commas: bool = True) -> list[str]:
    """Keywords or sets' names. With a semicolon in the text, commas are part of them."""
    parts = re.split("[,|]" if commas and ";" not in text else ";", text)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def as_cell(value: Value | None) -> Scalar | None:
    """What a table holds for a value. `split_list` reads a list back."""
    if not isinstance(value, list):
        return value
    return "; ".join(value) + ";" * (len(value) == 1 and bool(re.search("[,|]", value[0])))
