"""A FAISS index of sketches, whose kind follows the number of them."""

import math
from functools import partial
from typing import Any

import faiss
import numpy as np

from nearsight.engine.arrays import Array, Indices, Singles
from nearsight.engine.devices import gpu_copy, on_device, one_thread
from nearsight.engine.shortlist.selectors import selector_of
from nearsight.engine.threads import on_new_thread

FLAT_UP_TO = 20_000
_OUTGROWN = 4  # An inverted file is retrained when it has grown or shrunk this many times.
_TRAINING_PER_LIST = 50
# It keeps this many principal components, a byte each. FAISS is quick on multiples of the second.
_COMPONENTS, _ALIGNMENT = 256, 16
_WHITENING = -0.15  # For spectra. It finds a third of the tNM hits that are otherwise missed.
# Of √n lists, a search looks through this many for each result, and at least so many in all.
_PROBED_PER_RESULT, _FEWEST_PROBED = 0.5, 16


def _lists(size: int) -> int:
    return max(1, round(math.sqrt(size)))


def training_size(size: int) -> int:
    """How many sketches, drawn at random, an index for `size` of them learns from."""
    return min(size, 1 if size <= FLAT_UP_TO else _TRAINING_PER_LIST * _lists(size))


def _whiten(components: Any, sample: Singles) -> None:
    """Train a PCA to even out its components a little. Rounding leaves some variances below 0."""
    components.train(sample)
    variances = faiss.vector_to_array(components.eigenvalues)
    floor = max(variances.max() * 1e-6, 1e-12)
    faiss.copy_array_to_vector(np.maximum(variances, np.float32(floor)), components.eigenvalues)
    components.eigen_power = _WHITENING
    components.prepare_Ab()


class SketchIndex:
    """Sketches by id. Change it from one thread; once it is searched, leave it as it is."""

    def __init__(self, index: Any) -> None:
        self._index = index
        self._inverted = faiss.try_extract_index_ivf(index)

    @classmethod
    def trained(cls, sample: Array, size: int, by_angle: bool = False) -> "SketchIndex":
        """An empty index fit for `size` sketches like those in `sample`."""
        width = sample.shape[1]
        if size <= FLAT_UP_TO:
            return cls(faiss.index_factory(width, "IDMap,Flat"))
        kept, unit = min(_COMPONENTS, width - width % _ALIGNMENT), "L2norm," * by_angle
        index = faiss.index_factory(width, f"PCA{kept},{unit}IVF{_lists(size)},SQ8")
        sample = np.ascontiguousarray(sample, np.float32)
        if by_angle:
            on_new_thread(_whiten, faiss.downcast_VectorTransform(index.chain.at(0)), sample)
        on_new_thread(index.train, sample)
        return cls(index)

    @classmethod
    def from_bytes(cls, data: memoryview) -> "SketchIndex":
        with one_thread():
            return cls(faiss.deserialize_index(np.frombuffer(data, np.uint8)))

    def to_bytes(self) -> bytes:
        return bytes(faiss.serialize_index(self._index).data)

    def suits(self, size: int) -> bool:
        """False once `size` sketches would call for another kind of index, or other lists."""
        if self._inverted is None:
            return size <= FLAT_UP_TO
        return bool(1 / _OUTGROWN <= size / self._inverted.nlist**2 <= _OUTGROWN)

    def ids(self) -> Indices:
        if self._inverted is None:
            return np.asarray(faiss.vector_to_array(self._index.id_map))
        lists = self._inverted.invlists
        sizes = {number: lists.list_size(number) for number in range(lists.nlist)}
        views = [faiss.rev_swig_ptr(lists.get_ids(at), size) for at, size in sizes.items() if size]
        return np.concatenate([np.empty(0, np.int64), *views])

    def add(self, ids: Indices, sketches: Array) -> None:
        on_new_thread(self._index.add_with_ids, np.ascontiguousarray(sketches, np.float32), ids)

    def remove(self, ids: Indices) -> None:
        on_new_thread(self._index.remove_ids, ids)

    def search(self, sketches: Array, k: int, among: Indices | None = None) -> Indices:
        """The ids of about the `k` nearest to each sketch, nearest first. Fewer if no more."""
        queries: Singles = np.ascontiguousarray(sketches, np.float32)
        size = self._index.ntotal if among is None else len(among)
        wanted = max(_FEWEST_PROBED, _PROBED_PER_RESULT * k) * self._index.ntotal / max(size, 1)
        lists = self._inverted.nlist if self._inverted else 1
        probed, k = min(lists, math.ceil(wanted)), min(k, size)
        while True:
            # A GPU index ignores selectors, so filtered searches stay on the CPU.
            on_gpu = partial(self._on_gpu, queries, k, probed) if among is None else None
            ids = on_device(
                max(k, probed), on_gpu, partial(self._on_cpu, queries, k, probed, among)
            )
            if probed == lists or (ids >= 0).all():
                return ids
            probed = min(lists, 2 * probed)  # A category may lie wholly in lists farther off.

    def _on_cpu(self, queries: Singles, k: int, probed: int, among: Indices | None) -> Indices:
        selector = selector_of(among)
        options = faiss.SearchParametersIVF(nprobe=probed, sel=selector)
        if self._inverted is None:
            options = faiss.SearchParameters(sel=selector)
        return np.asarray(self._index.search(queries, k, params=options)[1])

    def _on_gpu(self, queries: Singles, k: int, probed: int) -> Indices:
        """The transforms stay on the CPU, since FAISS cannot copy the one that normalises."""
        copy = gpu_copy(self, self._inverted or self._index)
        if self._inverted:
            copy.nprobe = probed
            for step in range(self._index.chain.size()):
                queries = self._index.chain.at(step).apply(queries)
        return np.asarray(copy.search(queries, k)[1])
