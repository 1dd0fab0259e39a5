"""Telling whether a collection has changed since something was worked out from it."""

from nearsight.collection import Collection
from nearsight.home import store_faults


@store_faults()
def revision(collection: Collection) -> int:
    """A number that changes whenever the collection's images or their categories do."""
    return collection._shelf.header().revision
