"""Names that users give to collections and categories. They are only ever data, never paths."""

import unicodedata

from nearsight.errors import NearsightError

LONGEST_NAME, LONGEST_CATEGORY = 200, 4096


def _checked(text: str, what: str, longest: int) -> str:
    text = unicodedata.normalize("NFC", str(text)).strip()
    if len(text) > longest or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise NearsightError(f"{what} must be one line of at most {longest:,} characters.")
    return text


def checked_name(name: str) -> str:
    if checked := _checked(name, "A collection's name", LONGEST_NAME):
        return checked
    raise NearsightError("A collection needs a name.")


def checked_category(category: str) -> str:
    return _checked(category, "A category", LONGEST_CATEGORY)
