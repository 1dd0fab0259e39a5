"""A FAISS index of several long vectors for each id, searched by the largest inner product.

Words can match any one region, and lie far from all pictures, so neither a picture's centroid nor
an inverted file finds their matches. Each vector is kept as a bit for each dimension (RaBitQ: Gao
and Long, 2024) and all are scanned. As it learns no directions, a rare subject is found as well
as a common one.
"""

from typing import Any

import faiss
import numpy as np
import pyarrow as pa

from nearsight.engine.arrays import Array, Indices
from nearsight.engine.devices import one_thread
from nearsight.engine.shortlist.selectors import selector_of
from nearsight.engine.threads import on_new_thread, spread

_QUERY_BITS = 8
# FAISS takes the vectors' mean from a query too, and errs in proportion to what is left. So queries
# are made far longer than any mean, which changes no order.
_QUERY_LENGTH = 1e6
_GROWTH = 4  # An id may have many of the best vectors, so this many times as many are asked for.


class RegionIndex:
    """Vectors by id. Change it from one thread; once it is searched, leave it as it is."""

    def __init__(self, index: Any) -> None:
        self._index = index

    @classmethod
    def trained(cls, sample: Array) -> "RegionIndex":
        """An empty index for (ids, vectors of each, width) arrays like `sample`."""
        # The rotation spreads the few large components that the vectors of words have.
        index = faiss.index_factory(sample.shape[2], "IDMap,HR,RaBitQ", faiss.METRIC_INNER_PRODUCT)
        faiss.downcast_index(faiss.downcast_index(index.index).index).qb = _QUERY_BITS
        on_new_thread(index.train, np.concatenate(sample))
        return cls(index)

    @classmethod
    def from_bytes(cls, data: memoryview) -> "RegionIndex":
        with one_thread():  # `deserialize_index` would make one more copy of it all.
            return cls(faiss.read_index(faiss.PyCallbackIOReader(pa.BufferReader(data).read)))

    def to_bytes(self) -> bytes:
        return bytes(faiss.serialize_index(self._index).data)

    def suits(self, size: int) -> bool:
        """It is the same at any size."""
        return True

    def ids(self) -> Indices:
        return np.unique(faiss.vector_to_array(self._index.id_map))

    def add(self, ids: Indices, vectors: Array) -> None:
        each = np.repeat(ids, vectors.shape[1])
        on_new_thread(self._index.add_with_ids, np.concatenate(vectors), each)

    def remove(self, ids: Indices) -> None:
        on_new_thread(self._index.remove_ids, ids)

    def search(self, queries: Array, k: int, among: Indices | None = None) -> list[Indices]:
        """The ids of about the `k` best for each query, best first. Fewer if no more."""
        selector = selector_of(among)

        def best(query: Array) -> Indices:
            options, asked = faiss.SearchParameters(sel=selector), k
            while True:
                asked = min(asked * _GROWTH, self._index.ntotal)
                with one_thread():
                    [ids] = self._index.search(query[None], asked, params=options)[1]
                found: Indices = ids[np.sort(np.unique(ids, return_index=True)[1])]
                if len(found) > k or ids[-1] < 0 or asked == self._index.ntotal:
                    return found[found >= 0][:k]

        lengths = np.linalg.norm(queries, axis=1, keepdims=True) + 1e-12
        return spread(best, list(np.asarray(queries * (_QUERY_LENGTH / lengths), np.float32)))
