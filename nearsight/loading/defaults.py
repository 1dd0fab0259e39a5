"""The settings that a collection uses where a search says nothing else."""

import json
from dataclasses import asdict, replace

from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.index_store.collections import CollectionStore


def load_defaults(store: CollectionStore) -> ResolvedSettings:
    """They were checked when they were saved, perhaps by a process with measures of its own."""
    saved = json.loads(store.header().defaults)
    return ResolvedSettings(**saved) if saved else Settings().resolved()


def has_defaults(store: CollectionStore) -> bool:
    """Whether someone has chosen them."""
    return bool(json.loads(store.header().defaults))


def as_defaults(settings: ResolvedSettings) -> ResolvedSettings:
    """How thorough a search is depends on the occasion, so that is never a default."""
    return replace(settings, exact=False, shortlist=None)


def save_defaults(store: CollectionStore, settings: ResolvedSettings | None) -> None:
    store.update(defaults=json.dumps(asdict(as_defaults(settings)) if settings else {}))
