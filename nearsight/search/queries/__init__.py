"""The kinds of query. A new one is a module and a row here."""

from collections.abc import Iterable

from nearsight.search.queries.boxes import BOXES, Box
from nearsight.search.queries.kind import QueryKind
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.pictures import PICTURES

__all__ = ["Box", "Query", "kind_of"]

Query = PictureQuery | Box
_KINDS: dict[type, QueryKind] = {Box: BOXES}


def kind_of(queries: Iterable[Query]) -> QueryKind:
    """One query of a special kind decides how all the examples of its search are read."""
    return next((_KINDS[type(it)] for it in queries if type(it) in _KINDS), PICTURES)
