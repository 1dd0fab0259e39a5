"""Explain a pair by whichever kind of explanation its measure has."""

from typing import Unpack

from nearsight.engine.settings import Options, ResolvedSettings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.explanation.base import Explanation
from nearsight.explanation.classes import ClassExplanation
from nearsight.explanation.flows import FlowExplanation
from nearsight.explanation.imbalances import ImbalanceExplanation
from nearsight.explanation.side import Side
from nearsight.files.pictures import read_picture
from nearsight.pairs import Comparable, settle_pair

# By the field of `Measure` that gives the terms.
_KINDS: dict[str, type[Explanation]] = {
    "class_terms": ClassExplanation,
    "matching": FlowExplanation,
    "point_terms": ImbalanceExplanation,
}


def explain_sides(left: Side, right: Side, settings: ResolvedSettings) -> Explanation:
    kinds = (kind for terms, kind in _KINDS.items() if getattr(settings.method, terms))
    return next(kinds, Explanation).of(left, right, settings)


def explain(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Explanation:
    """Say what the distance between two pictures is made of.

    Args:
        a: A picture or a signature.
        b: Another.
        **options: How to compare them: the fields of `Settings`.

    Example:
        >>> ns.explain("cat.jpg", "dog.jpg", measure="emd").flows[0]
    """
    settings = settle_pair(a, b, **options)
    left, right = (
        Side(it) if isinstance(it, Signature) else Side.of(read_picture(it).rgb, settings)
        for it in (a, b)
    )
    return explain_sides(left, right, settings)


def account(why: Explanation) -> str:
    """Say in a few sentences where a distance comes from.

    Args:
        why: The pair's explanation.

    Example:
        >>> print(ns.account(ns.explain("cat.jpg", "dog.jpg")))
    """
    return why.account()


def treatment(why: Explanation, side: int, part: int) -> str:
    """Say why one part adds what it does to a distance.

    Args:
        why: The pair's explanation.
        side: 0 for the left image, or 1 for the right.
        part: The part's row in that image's signature.

    Example:
        >>> print(ns.treatment(ns.explain("cat.jpg", "dog.jpg"), side=0, part=0))
    """
    if side not in (0, 1):
        raise NearsightError("The side must be 0 for the left image, or 1 for the right.")
    if part not in range(count := len(why.sides[side].signature)):
        raise NearsightError(f"That image's parts are numbered from 0 to {count - 1}.")
    return why.treatment(side, part)
