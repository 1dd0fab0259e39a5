"""What is done to the store before and after a collection's images change."""

from contextlib import suppress

from nearsight.engine.pipeline import PIPELINE
from nearsight.errors import NearsightError
from nearsight.index_store import derived, fields, heirs, images, metadata, records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import THUMBNAILS
from nearsight.loading.snapshot import Image


def prepare(store: CollectionStore) -> None:
    """Forget what is damaged or missing, so that it is computed again.

    An edit of a removed picture is known by its thumbnail, and older formats kept none.
    """
    with store.session(write=True) as session:
        records.forget_damaged(session)
        roots = {it.source: it.root for it in images.sources(session)}
        removed = [it for it in images.removed(session) if it.digest and not it.gone]
    for row in removed:
        if not derived.exists(store, THUMBNAILS, row.digest):
            image = Image(row.path, None, 0, 0, row.digest, roots[row.source] / row.file)
            with suppress(NearsightError):
                image.thumbnail(store)


def tidy(store: CollectionStore) -> None:
    """Free the space of what nothing uses any more."""
    with store.session(write=True) as session:
        heirs.forget_spent(session)
        fields.forget_unused(session)
        metadata.forget_unused(session)
        unused = records.forget_unused(session)
        records.note_pipeline(session, PIPELINE)
    with store.session() as session:
        records.sweep(session)
    for digest in unused:
        derived.discard(store, THUMBNAILS, digest)
