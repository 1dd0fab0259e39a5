"""What is done to the store before and after a collection's images change."""

from engine.pipeline import PIPELINE
from index_store import derived, records
from index_store.collections import Shelf
from nearsight.indexing.analysis import THUMBNAILS


def prepare(shelf: Shelf) -> None:
    """Forget what is damaged or comes from another pipeline, so that it is computed again."""
    with shelf.session(write=True) as session:
        records.forget_damaged(session)
        if session.header.pipeline != PIPELINE:
            records.forget_all(session)
            derived.discard_all(shelf)
            session.ask("UPDATE collections SET pipeline = $to WHERE id = $me", to=PIPELINE)


def tidy(shelf: Shelf) -> None:
    """Free the space of what no image uses any more."""
    with shelf.session(write=True) as session:
        unused = records.forget_unused(session)
    with shelf.session() as session:
        records.sweep(session)
    for digest in unused:
        derived.discard(shelf, THUMBNAILS, digest)
