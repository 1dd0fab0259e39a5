"""Do at start-up what would otherwise make the first clicks slow."""

from contextlib import suppress
from importlib import import_module

import numpy as np

from nearsight.collection import Collection, list_collections
from nearsight.engine.measures import MEASURES
from nearsight.errors import NearsightError
from nearsight.explanation.pair import explain


def warm(name: str | None) -> None:
    """Load the collection that opens first, then the kernels and the plotting libraries."""
    with suppress(NearsightError):  # The page says what is wrong with it.
        for first in [name] if name else [it.name for it in list_collections()[:1]]:
            collection = Collection.open(first)
            if collection.is_prepared():
                collection.search(collection.images(stop=1))
    pictures = np.random.RandomState(0).randint(256, size=(2, 32, 32, 3), dtype=np.uint8)
    for measure in MEASURES:
        explain(*pictures, measure=measure)
    for module in ("pandas", "plotly.subplots"):
        import_module(module)
