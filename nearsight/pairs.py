"""Single pictures and pairs of them, with no collection."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Unpack

import numpy as np

from nearsight.engine.arrays import Array, PartMap
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import base_recipe, cut, describe, reading
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import Options, ResolvedSettings, Settings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.files.pictures import ImageSource, read_picture

Comparable = ImageSource | Signature

_FIRST = np.array([0])


@dataclass(frozen=True)
class Comparison:
    """`error` is the standard error of an estimated distance, and 0 for an exact one."""

    distance: float
    error: float
    settings: ResolvedSettings

    @property
    def exact(self) -> bool:
        """False if the distance is an estimate."""
        return self.error == 0


def segment(image: ImageSource) -> PartMap:
    """Each pixel's region, numbered from 0, in an array as high and wide as the upright image.

    Args:
        image: A path, bytes, a PIL image, an array, or an image from a collection.

    Example:
        >>> regions = ns.segment("cat.jpg").max() + 1
    """
    picture = read_picture(image)
    labels = stretch(cut(picture.rgb, base_recipe()).labels, *picture.size[::-1])
    if labels.size < picture.rgb.size:  # A tiny picture may have no pixel left for a region.
        labels = (np.cumsum(np.bincount(labels.ravel()) > 0, dtype=np.int32) - 1)[labels]
    return labels


def signature(  # type: ignore[misc]
    image: ImageSource, probes: str | None = None, **options: Unpack[Options]
) -> Signature:
    """Describe a picture by its regions or, for a measure that uses them, its tiles or colours.

    Args:
        image: A path, bytes, a PIL image, an array, or an image from a collection.
        probes: What is looked at: a set's name, or probes joined by commas.
        **options: The other fields of `Settings`. Give the `measure` for tiles or colours.

    Example:
        >>> ns.signature("cat.jpg", probes="paper").features.shape
    """
    asked = Settings.of(**options).changed(probes=probes)
    if asked.measure is None and (asked.tile or asked.colours):
        asked = replace(asked, measure="tile-nm" if asked.tile else "pmhd")
    return signature_of(image, asked.resolved())


def signature_of(source: Comparable, settings: ResolvedSettings) -> Signature:
    """The signature that the settings call for. A given one is checked against them."""
    if isinstance(source, Signature):
        _check_fit(_Origin.of(source), settings)
        return source
    return Signature.from_table(table_of(source, settings), settings)


def table_of(source: ImageSource, settings: ResolvedSettings) -> Array:
    recipe = reading(settings).recipe
    return describe(cut(read_picture(source).rgb, recipe), recipe)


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


def _check_fit(origin: _Origin, settings: ResolvedSettings) -> None:
    wanted = reading(settings)
    if origin.settings and reading(origin.settings.resolved()) != wanted:
        raise NearsightError(
            f"The signature was made for {origin.settings.label}, not for {settings.label}."
        )
    _check_width(origin, len(wanted.probes))


def made_with(sources: Iterable[object]) -> list[Settings]:
    """The settings of the first of `sources` that is a picture's signature, to inherit from."""
    return [it.settings for it in sources if isinstance(it, Signature) and it.settings][:1]


@lru_cache(256, typed=True)  # It takes longer than measuring the pair.
def _settle(a: _Origin, b: _Origin, **options: Unpack[Options]) -> ResolvedSettings:
    asked = Settings.of(**options)
    if a.settings or b.settings or not (a.width and b.width):
        settings = asked.resolved(*filter(None, [a.settings or b.settings]))
        _check_fit(a, settings)
        _check_fit(b, settings)
        return settings
    _check_width(a, b.width)
    if asked.method.uses_epsilon and asked.epsilon is None:
        raise NearsightError("Signatures made from plain arrays have no default ε; give epsilon.")
    bare = replace(asked, size_weight=asked.size_weight or 0, rounding=asked.rounding or 0)
    return replace(bare.resolved(), probes=None, tile=None, colours=None)


def settle_pair(a: Comparable, b: Comparable, **options: Unpack[Options]) -> ResolvedSettings:
    """Resolve the settings for a pair, and check any signatures against them."""
    try:
        return _settle(_Origin.of(a), _Origin.of(b), **options)
    except TypeError:  # The cache cannot take a value, which the checks will now name.
        return _settle.__wrapped__(_Origin.of(a), _Origin.of(b), **options)


def compare(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Comparison:
    """The distance between two pictures, which is estimated if they have too many classes.

    Args:
        a: A picture or a signature.
        b: Another.
        **options: How to compare them: the fields of `Settings`.

    Example:
        >>> found = ns.compare("cat.jpg", "dog.jpg", measure="tile-nm")
        >>> print(found.distance, found.error, found.exact)
    """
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
    """The exact distance between two pictures, or an error. Lower is nearer.

    Args:
        a: A picture or a signature.
        b: Another.
        measure: A name in `MEASURES`. By default that of the signatures, or else "tnm".
        **options: The other fields of `Settings`.

    Example:
        >>> ns.distance("cat.jpg", "cat.jpg", "emd")
        0.0
    """
    options.update({"measure": measure, "exact": True})
    return compare(a, b, **options).distance
