"""Say in plain words what a search did."""

from collections.abc import Sequence, Set

from nearsight.engine.settings import GEOMETRY, MODEL_PROBES
from nearsight.search.queries import Box, Query, Words
from nearsight.search.results import Result


def account_of(result: Result, like: Sequence[Query], own: Set[str]) -> str:
    """`own` are the paths of the examples themselves."""
    order = f"in order of {_basis(result, like)}"
    count = sum(hit.verified and hit.path not in own for hit in result.hits)
    if count == 1:
        return f"1 picture shows this very thing, and comes first. The rest are {order}."
    if count:
        return f"{count:,} pictures show this very thing, and come first. The rest are {order}."
    if result.weak and result.by != "object":
        return f"Nothing here is really like it. These are the nearest, {order}."
    if GEOMETRY in result.settings.rerankers:
        return f"This very thing was found in no other picture, so they are {order}."
    return f"Pictures are {order}."


def _basis(result: Result, like: Sequence[Query]) -> str:
    words = [isinstance(it, Words) for it in like]
    if any(words):
        return "how well they fit the words" + " and the examples" * (not all(words))
    by_model = result.settings.probes in MODEL_PROBES
    if any(isinstance(it, Box) for it in like):
        return f"how much a part of them {'is' if by_model else 'looks'} like the box"
    return "what they show" if by_model else "their look"
