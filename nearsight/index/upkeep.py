"""What is done to the store before and after a collection's images change."""

from nearsight.engine.pipeline import PIPELINE
from nearsight.index_store import derived, records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import THUMBNAILS


def prepare(store: CollectionStore) -> None:
    """Forget what is damaged or comes from another pipeline, so that it is computed again."""
    with store.session(write=True) as session:
        records.forget_damaged(session)
        if session.header.pipeline != PIPELINE:
            records.forget_all(session)
            derived.discard_all(store)
            session.ask("UPDATE collections SET pipeline = $to WHERE id = $me", to=PIPELINE)


def tidy(store: CollectionStore) -> None:
    """Free the space of what no image uses any more."""
    with store.session(write=True) as session:
        unused = records.forget_unused(session)
    with store.session() as session:
        records.sweep(session)
    for digest in unused:
        derived.discard(store, THUMBNAILS, digest)
