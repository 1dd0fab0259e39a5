"""Names that users give to collections and categories. They are only ever data, never paths."""

import unicodedata
from numbers import Integral

from nearsight.errors import NearsightError

LONGEST_NAME, LONGEST_CATEGORY = 200, 4096


def _checked(text: str, what: str, longest: int) -> str:
    # A whole number is a natural name for a class or a year. None and NaN are mistakes.
    if not isinstance(text, str | Integral) or isinstance(text, bool):
        raise NearsightError(f"{what} must be text, not {text!r:.60}.")
    text = unicodedata.normalize("NFC", str(text)).strip()
    if len(text) > longest or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise NearsightError(f"{what} must be one line of at most {longest:,} characters.")
    return text


def checked_name(name: str) -> str:
    if checked := _checked(name, "A collection's name", LONGEST_NAME):
        return checked
    raise NearsightError("A collection needs a name.")


def checked_category(category: str | None) -> str | None:
    return None if category is None else _checked(category, "A category", LONGEST_CATEGORY)


def checked_note(note: str) -> str:
    if not isinstance(note, str):
        raise NearsightError(f"A note must be text, not {note!r:.60}.")
    return note.encode(errors="replace").decode()
