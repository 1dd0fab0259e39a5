"""Whatever is removed or overwritten waits in the trash, until it is restored or emptied."""

from collections.abc import Iterable
from contextlib import suppress
from types import EllipsisType

from nearsight.errors import NearsightError, StoreError
from nearsight.home import home
from nearsight.index import restoring
from nearsight.index.upkeep import tidy
from nearsight.index_store import trash
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.trash import TrashItem as TrashItem
from nearsight.naming import LONGEST_NAME


def list_trash() -> list[TrashItem]:
    """What can be restored, newest first. A deleted collection takes its own items along.

    Example:
        >>> [item.summary for item in ns.list_trash()]
    """
    return trash.listing(home())


def restore_from_trash(item: TrashItem | str) -> str | None:
    """Undo a removal, a deletion or a change of labels.

    A name or a path that has been taken since gets a number. Labels that were given since go to
    the trash in their turn.

    Args:
        item: One of `list_trash`, or its id.

    Returns:
        The name that its collection now has, or None if a `TrashItem` was no longer there.

    Example:
        >>> ns.restore_from_trash(photos.remove_images("cats/0.png"))
        'photos'
    """
    for found in _find([item]):
        store = CollectionStore(home(), found.collection_id)
        if found.kind == "collection":
            restored = trash.restore_collection(store.home, found.id, LONGEST_NAME)
        else:
            restored = restoring.restore(store, found)
        return store.header().name if restored else None
    if isinstance(item, TrashItem) and any(
        it.kind == "collection" and it.collection_id == item.collection_id for it in list_trash()
    ):
        raise NearsightError(f'"{item.collection}" is in the trash itself; restore it first.')
    return None


def empty_trash(
    items: TrashItem | str | Iterable[TrashItem | str] | EllipsisType | None = ...,
) -> list[TrashItem]:
    """Destroy what the trash holds, for good. Files in indexed folders are never touched.

    Args:
        items: Those to destroy, or their ids. Leave it out for all. `None`, which a call that
            changed nothing returns, destroys nothing.

    Returns:
        The items that were destroyed.

    Example:
        >>> ns.empty_trash(photos.remove_images("cats/0.png"))
    """
    if items is None:
        return []
    if items is ...:
        doomed = list_trash()
    else:
        several = isinstance(items, Iterable) and not isinstance(items, str)
        doomed = _find(items if several else [items])  # type: ignore[arg-type,list-item]
    trash.empty(home(), doomed)
    for owner in {it.collection_id for it in doomed if it.kind != "collection"}:
        # If it is being indexed, that run frees the room.
        with suppress(StoreError), (store := CollectionStore(home(), owner)).sole_writer():
            tidy(store)
    return doomed


def _find(items: Iterable[TrashItem | str]) -> list[TrashItem]:
    """An item that has left since it was listed is passed over. An id may be mistyped, though."""
    listed, wanted = {it.id: it for it in list_trash()}, []
    for item in items:
        if not isinstance(item, TrashItem) and not (isinstance(item, str) and item in listed):
            raise NearsightError(f"The trash has no item {item!r:.60}.")
        wanted.append(item.id if isinstance(item, TrashItem) else item)
    return [listed[it] for it in dict.fromkeys(wanted) if it in listed]
