"""The kinds of query. A new one is a module and a row here."""

from collections.abc import Iterable

from nearsight.search.queries.boxes import BOXES, Box
from nearsight.search.queries.kind import QueryKind
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.pictures import PICTURES
from nearsight.search.queries.words import WORDS, Words

__all__ = ["Box", "Query", "Words", "kind_of"]

Query = PictureQuery | Box | Words
_KINDS: dict[type, QueryKind] = {Words: WORDS, Box: BOXES}  # The earlier one decides.


def kind_of(queries: Iterable[Query]) -> QueryKind:
    """One query of a special kind decides how all the examples of its search are read."""
    given = set(map(type, queries))
    return next((kind for form, kind in _KINDS.items() if form in given), PICTURES)
