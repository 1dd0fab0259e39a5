"""Signatures made ready for one measure, and distances between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.kernels.points import Points, Stack, Terms, merge_equal
from nearsight.engine.pipeline import SUBJECTS, reading
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.shortlist.sketches import centroids_of, sketches_of
from nearsight.engine.signature import Signature
from nearsight.engine.tolerance.average import TOO_MANY_CLASSES
from nearsight.errors import NearsightError


@dataclass(frozen=True, eq=False)
class Batch:
    """`places` gives each original row's point within its own signature."""

    settings: ResolvedSettings
    stack: Stack
    places: Indices
    centroids: Floats
    _sketches: dict[int, Floats]  # Those that were asked for. Copies of a batch share it.
    tables: Sequence[Array] = ()  # Kept for subjects, since words and boxes are matched to them.

    def __post_init__(self) -> None:
        method, largest = self.settings.method, int(np.diff(self.stack.starts).max())
        if largest > method.most_points:
            advice = "; use larger tiles" if self.settings.tile else ""
            raise NearsightError(
                f"{method.title} takes at most {method.most_points:,} distinct points in a "
                f"signature, and one has {largest:,}{advice}."
            )

    @classmethod
    def of(cls, signatures: Sequence[Signature], settings: ResolvedSettings) -> "Batch":
        features = np.concatenate([signature.features for signature in signatures])
        weights = np.concatenate([signature.weights for signature in signatures])
        return _prepare(features, weights, _starts(signatures), settings)

    @classmethod
    def of_one(cls, signature: Signature, settings: ResolvedSettings) -> "Batch":
        """Kept for as long as the signature is, since a loop over pairs meets each many times."""
        batch = _last_of.get(signature)
        if batch is None or batch.settings is not settings:
            batch = _last_of[signature] = cls.of([signature], settings)
        return batch

    @classmethod
    def of_tables(cls, tables: Sequence[Array], settings: ResolvedSettings) -> "Batch":
        """The same as `of` their signatures, without making each one."""
        read = reading(settings)
        features, areas, starts = read.points(np.concatenate(tables), _starts(tables))
        weights = areas / np.repeat(np.add.reduceat(areas, starts[:-1]), np.diff(starts))
        batch = _prepare(features, weights, starts, settings)
        return replace(batch, tables=tables) if read.recipe == SUBJECTS else batch

    def __len__(self) -> int:
        return len(self.stack.starts) - 1

    def __getitem__(self, index: int) -> Points:
        rows, mass, copies, starts = self.stack
        span = slice(*starts[index : index + 2].tolist())
        return Points(rows[span], mass[span], copies[span])

    @property
    def probe_count(self) -> int:
        return len(self.centroids[0])

    def sketches(self, chosen: Indices) -> Floats:
        """Few searches need more than a few of them, so each is made when it is first asked for."""
        known, wanted = self._sketches, chosen.tolist()
        missing = [index for index in wanted if index not in known]
        made = sketches_of(self.stack, np.array(missing, np.int64), self.centroids)
        known.update(zip(missing, made, strict=True))
        return np.array([known[index] for index in wanted]).reshape(-1, made.shape[1])

    def distances(self, query: Points, chosen: Indices, cutoff: float = np.inf) -> Floats:
        """(len(chosen), 2): each distance, and its standard error if it is an estimate."""
        terms = Terms(self.settings.epsilon or 0.0, self.settings.exact, float(cutoff))
        out = np.zeros((len(chosen), 2))
        self.settings.method.distances(query, self.stack, np.ascontiguousarray(chosen), terms, out)
        if math.isnan(out.sum()):
            raise NearsightError(TOO_MANY_CLASSES)
        return out


_last_of: WeakKeyDictionary[Signature, Batch] = WeakKeyDictionary()


def _starts(items: Sequence[Signature] | Sequence[Array]) -> Indices:
    return np.cumsum([0, *map(len, items)])


def _prepare(
    features: Floats, weights: Floats, starts: Indices, settings: ResolvedSettings
) -> Batch:
    width = features.shape[1]
    if settings.rounding:
        features = np.rint(features / settings.rounding) * settings.rounding
    if settings.size_weight:  # Paper 1, §6: for tNM alone, a region's size is a feature too.
        features = np.column_stack([features, weights * settings.size_weight])
    stack, places = merge_equal(features, weights, starts)
    return Batch(settings, stack, places, centroids_of(stack, width), {})
