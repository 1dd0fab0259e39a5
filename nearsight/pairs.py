"""Single pictures and pairs of them, with no collection."""

from dataclasses import dataclass, replace
from typing import TypedDict, Unpack

import numpy as np

from engine.arrays import Labels
from engine.errors import NearsightError
from engine.measures.batch import Batch
from engine.pipeline import base_recipe, cut, describe, reading
from engine.segmentation.regions import stretch
from engine.settings import Settings
from engine.signature import Signature
from nearsight.intake.pictures import ImageSource, read_picture

Comparable = ImageSource | Signature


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


def segment(image: ImageSource) -> Labels:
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
    if not isinstance(source, Signature):
        recipe = reading(settings).recipe
        return Signature.from_table(
            describe(cut(read_picture(source).rgb, recipe), recipe), settings
        )
    wanted = reading(settings)
    if source.settings and reading(source.settings) != wanted:
        raise NearsightError(
            f"The signature was made for {source.settings.label}, not for {settings.label}."
        )
    _check_width(source, len(wanted.probes))
    return source


def inherited(settings: Settings, *sources: object) -> Settings:
    """Fill in the probes and parts from the first of `sources` that is a picture's signature."""
    origins = (source.settings for source in sources if isinstance(source, Signature))
    return settings.over(next(filter(None, origins), Settings(settings.measure)))


def _check_width(signature: Signature, width: int) -> None:
    if signature.features.shape[1] != width:
        raise NearsightError(
            f"Signatures with {signature.features.shape[1]} and {width} features "
            "cannot be compared."
        )


def settle_pair(
    a: Comparable, b: Comparable, settings: Settings
) -> tuple[Settings, Signature, Signature]:
    """Resolve the settings for a pair, and get both signatures."""
    plain = [source for source in (a, b) if isinstance(source, Signature) and not source.settings]
    if len(plain) < 2 or not isinstance(a, Signature) or not isinstance(b, Signature):
        settings = inherited(settings, a, b).resolved()
        return settings, signature_of(a, settings), signature_of(b, settings)
    _check_width(a, b.features.shape[1])
    if settings.method.uses_epsilon and settings.epsilon is None:
        raise NearsightError("Signatures made from plain arrays have no default ε; give epsilon.")
    bare = replace(settings, size_weight=settings.size_weight or 0, rounding=settings.rounding or 0)
    return replace(bare.resolved(), probes=None, tile=None, colours=None), a, b


def compare(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Comparison:
    """The distance between two pictures or signatures, estimated if it has too many classes."""
    settings, left, right = settle_pair(a, b, Settings(**options))
    pair = Batch.of([left, right], settings)
    [[distance, error]] = pair.distances(pair[0], np.array([1])).tolist()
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
