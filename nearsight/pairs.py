"""Single pictures and pairs of them, with no collection."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from nearsight.engine.arrays import PartMap
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import base_recipe, cut, describe, reading
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import Settings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.files.pictures import ImageSource, read_picture

Comparable = ImageSource | Signature

_FIRST = np.array([0])


class Options(TypedDict, total=False):
    """The fields of `Settings`, as keywords."""

    measure: str | None
    probes: str | None
    epsilon: float | None
    size_weight: float | None
    tile: int | None
    colours: int | None
    rounding: float | None
    exact: bool
    shortlist: int | None


@dataclass(frozen=True)
class Comparison:
    """`error` is the standard error of an estimated distance, and 0 for an exact one."""

    distance: float
    error: float
    settings: Settings

    @property
    def exact(self) -> bool:
        return self.error == 0


def segment(image: ImageSource) -> PartMap:
    """Each pixel's region, numbered from 0, in an array as high and wide as the upright image."""
    picture = read_picture(image)
    labels = stretch(cut(picture.rgb, base_recipe()).labels, *picture.size[::-1])
    if labels.size < picture.rgb.size:  # A tiny picture may have no pixel left for a region.
        labels = (np.cumsum(np.bincount(labels.ravel()) > 0, dtype=np.int32) - 1)[labels]
    return labels


def signature(  # type: ignore[misc]
    image: ImageSource, probes: str | None = None, **options: Unpack[Options]
) -> Signature:
    """Describe a picture by its regions or, for a measure that uses them, its tiles or colours."""
    settings = Settings(probes=probes, **options)
    if settings.measure is None and (settings.tile or settings.colours):
        settings = replace(settings, measure="tile-nm" if settings.tile else "pmhd")
    return signature_of(image, settings.resolved())


def signature_of(source: Comparable, settings: Settings) -> Signature:
    """The signature that resolved settings call for. A given one is checked against them."""
    if isinstance(source, Signature):
        _check_fit(_Origin.of(source), settings)
        return source
    recipe = reading(settings).recipe
    return Signature.from_table(describe(cut(read_picture(source).rgb, recipe), recipe), settings)


class _Origin(NamedTuple):
    """All that the choice of settings depends on. A picture has neither of these yet."""

    settings: Settings | None = None
    width: int | None = None

    @classmethod
    def of(cls, source: object) -> "_Origin":
        if isinstance(source, Signature):
            return cls(source.settings, source.features.shape[1])
        return cls()


def _check_width(origin: _Origin, width: int | None) -> None:
    if origin.width not in (None, width):
        raise NearsightError(
            f"Signatures with {origin.width} and {width} features cannot be compared."
        )


def _check_fit(origin: _Origin, settings: Settings) -> None:
    wanted = reading(settings)
    if origin.settings and reading(origin.settings) != wanted:
        raise NearsightError(
            f"The signature was made for {origin.settings.label}, not for {settings.label}."
        )
    _check_width(origin, len(wanted.probes))


def _inherit(settings: Settings, origins: Iterable[_Origin]) -> Settings:
    made_for = (origin.settings for origin in origins)
    return settings.over(next(filter(None, made_for), Settings(settings.measure)))


def inherited(settings: Settings, *sources: object) -> Settings:
    """Fill in the probes and parts from the first of `sources` that is a picture's signature."""
    return _inherit(settings, map(_Origin.of, sources))


@lru_cache(256, typed=True)  # It takes longer than measuring the pair.
def _settle(a: _Origin, b: _Origin, **options: Unpack[Options]) -> Settings:
    settings = Settings(**options)
    if a.settings or b.settings or not (a.width and b.width):
        settings = _inherit(settings, (a, b)).resolved()
        _check_fit(a, settings)
        _check_fit(b, settings)
        return settings
    _check_width(a, b.width)
    if settings.method.uses_epsilon and settings.epsilon is None:
        raise NearsightError("Signatures made from plain arrays have no default ε; give epsilon.")
    bare = replace(settings, size_weight=settings.size_weight or 0, rounding=settings.rounding or 0)
    return replace(bare.resolved(), probes=None, tile=None, colours=None)


def settle_pair(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Settings:
    """Resolve the settings for a pair, and check any signatures against them."""
    try:
        return _settle(_Origin.of(a), _Origin.of(b), **options)
    except TypeError:  # The cache cannot take a value, which the checks will now name.
        return _settle.__wrapped__(_Origin.of(a), _Origin.of(b), **options)


def compare(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Comparison:
    """The distance between two pictures or signatures, estimated if it has too many classes."""
    settings = settle_pair(a, b, **options)
    left, right = (
        Batch.of_one(it if isinstance(it, Signature) else signature_of(it, settings), settings)
        for it in (a, b)
    )
    [[distance, error]] = right.distances(left[0], _FIRST).tolist()
    return Comparison(distance, error, settings)


def distance(  # type: ignore[misc]
    a: Comparable,
    b: Comparable,
    measure: str | None = None,
    **options: Unpack[Options],
) -> float:
    """The exact distance between two pictures or signatures. Lower is nearer."""
    options.update({"measure": measure, "exact": True})
    return compare(a, b, **options).distance
