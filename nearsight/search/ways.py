"""The ways to search. Each stands for some settings, and "auto" picks the best that are ready."""

from collections.abc import Sequence
from dataclasses import replace

from nearsight.engine.probes import subject
from nearsight.engine.settings import GEOMETRY, MODEL_PROBES, ResolvedSettings, Settings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.defaults import has_defaults, load_defaults
from nearsight.search.queries import Box, Query, Words, kind_of
from nearsight.search.readiness import is_ready
from nearsight.search.rerankers import rerankers_for

_BEST_MEASURES = {None: "soft-tnm", "subject": subject.MEASURE, "semantic": "irm"}  # By probes.
_NEIGHBOURS = "neighbours"


def for_search(
    store: CollectionStore, asked: Settings, queries: Sequence[Query] = ()
) -> ResolvedSettings:
    """The settings that a search would use. It is by "auto" unless someone has chosen anything."""
    chosen = asked != Settings() or any(isinstance(it, Signature) for it in queries)
    return resolve(store, asked if chosen or has_defaults(store) else Settings(by="auto"), queries)


def resolve(
    store: CollectionStore, asked: Settings, queries: Sequence[Query] = ()
) -> ResolvedSettings:
    """What is asked for, filled in from its way to search, or else from the collection."""
    if asked.by in (None, "look"):
        settings = kind_of(queries).settings(asked, load_defaults(store), queries)
    else:
        settings = kind_of(queries).settings(
            _filled(store, asked, queries), Settings().resolved(), queries
        )
    rerankers_for(settings)  # A wrong name is refused before any long work.
    if asked.by == "subject" and settings.probes not in MODEL_PROBES:
        raise NearsightError(
            f"A search by subject needs a measure on regions, and the {' or '.join(MODEL_PROBES)} "
            "probes. Leave out either the way to search, or the measure and the probes."
        )
    return settings


def as_default(store: CollectionStore, asked: Settings) -> ResolvedSettings | None:
    """What a collection is to keep, which owes nothing to its present defaults."""
    if asked in (Settings(), Settings(by="auto")):
        return None
    return resolve(store, asked.resolved() if asked.by in (None, "look") else asked)


def _filled(store: CollectionStore, asked: Settings, queries: Sequence[Query]) -> Settings:
    if asked.by == "object":  # Geometry is what this way is, so it is never left out.
        rerank = [*(it for it in asked.rerankers if it != GEOMETRY), GEOMETRY]
        way = Settings(_BEST_MEASURES[None], by=asked.by).changed(**vars(asked))
        return replace(way, rerank=",".join(rerank))
    probes = MODEL_PROBES[0] if asked.by == "subject" else _best_ready(store, asked, queries)
    no_pixels = bool(queries) and all(isinstance(it, Words | Signature) for it in queries)
    rerank = [_NEIGHBOURS] if asked.by == "subject" or no_pixels else [_NEIGHBOURS, GEOMETRY]
    rerank = [] if asked.exact else rerank
    measure = _BEST_MEASURES[probes]
    return Settings(measure, probes, rerank=",".join(rerank), by=asked.by).changed(**vars(asked))


def _best_ready(store: CollectionStore, asked: Settings, queries: Sequence[Query]) -> str | None:
    """Only the first model's regions are fine enough for a box. Words can use no other."""
    if any(isinstance(it, Words) for it in queries):
        return MODEL_PROBES[0]
    if asked.probes or any(isinstance(it, Signature) for it in queries):
        return None
    sets = MODEL_PROBES[:1] if any(isinstance(it, Box) for it in queries) else MODEL_PROBES
    return next((it for it in sets if is_ready(store, it)), None)
