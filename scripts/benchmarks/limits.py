"""How far each kernel is from what the processor allows."""

from collections.abc import Callable
from unittest import mock

import numba
import numpy as np

import nearsight as ns
from benchmarks.bench import Bench, duration, report, timings
from nearsight.engine.batch import Batch
from nearsight.engine.colour import to_lab
from nearsight.engine.kernels.lanes import LANES, add_square, load, repeat, store
from nearsight.engine.segmentation import bandwidth, meanshift
from nearsight.engine.segmentation.regions import to_working_size
from nearsight.engine.shortlist.spectra import spectra_of
from nearsight.engine.tolerance.graph import tolerance_graph, union
from nearsight.engine.transport.ground import ground_squares
from nearsight.index.on_demand import open_view

_WINDOW_OPERATIONS = 49 * 6  # For each pixel of a window: three squares, and three pairs of sums.


def _least(work: Callable[[], object]) -> float:
    return timings(lambda _: work(), range(9)).min()


@numba.njit
def _only_arithmetic(steps: int, out: np.ndarray) -> None:
    """Six sums in registers, with nothing to load or to decide."""
    a, b, c, d, e, f = repeat(0.1), repeat(0.2), repeat(0.3), repeat(0.4), repeat(0.5), repeat(0.6)
    x, y = load(out, 0), load(out, LANES)
    for _ in range(steps):
        a, b, c = add_square(a, x, y), add_square(b, x, y), add_square(c, x, y)
        d, e, f = add_square(d, x, y), add_square(e, x, y), add_square(f, x, y)
    store(out, 0, add_square(add_square(a, b, c), add_square(d, e, f), y))


def _windows_a_pixel(lab: np.ndarray, widths: np.ndarray) -> float:
    """Counted on some pixels, by running the kernel as plain Python."""
    planes, random = meanshift._padded(lab).astype(int), np.random.default_rng(0)
    with mock.patch.object(meanshift, "_window", wraps=meanshift._window.py_func) as window:
        for y, x in random.integers(widths.shape, size=(100, 2)):
            reach = int((widths[y, x] * meanshift.UNIT) ** 2)
            meanshift._climb.py_func(planes, y + meanshift.RADIUS, x + meanshift.RADIUS, reach)
    return window.call_count / 100


def _line(what: str, work: Callable[[], object], count: int, floor: float) -> None:
    taken = _least(work)
    figures = f"{duration(taken / count)}, floor {duration(floor / count)}: {taken / floor:.1f}x"
    report(what, figures)


def limits(bench: Bench) -> None:
    """Each kernel on one core, beside its arithmetic at the peak rate, or copying its bytes."""
    double = 6 * LANES * 10**7 / _least(lambda: _only_arithmetic(10**7, np.arange(2.0 * LANES)))
    single = 2 * double  # A register holds twice as many.
    source, target = np.ones((2, 1 << 24))
    copying = source.nbytes / _least(lambda: np.copyto(target, source))
    report("multiply-adds a ns: 64-bit, 32-bit", f"{double / 1e9:.0f}, {single / 1e9:.0f}")
    report("bytes copied a ns", f"{copying / 1e9:.0f}")

    files = bench.sample(bench.files("corel1k"), 40)
    labs = [to_lab(to_working_size(ns.read_picture(file).rgb)) for file in files]
    widths = list(map(bandwidth.bandwidths, labs))
    colours = sum(len(np.unique(np.rint(it.reshape(3, -1).T / 3), axis=0)) for it in labs)
    _line("bandwidths", lambda: [*map(bandwidth.bandwidths, labs)], 40, colours * 512 * 3 / single)
    windows = sum(it.size * _windows_a_pixel(lab, it) for lab, it in zip(labs, widths, strict=True))
    floor = windows * _WINDOW_OPERATIONS / single
    _line("mean shift", lambda: [*map(meanshift.find_modes, labs, widths)], 40, floor)

    signatures, others = list(map(ns.signature, files)), np.arange(20, 40)
    across = sum(map(len, signatures[:20])) * sum(map(len, signatures[20:]))
    for measure in "tnm", "irm", "emd":
        batch = Batch.of(signatures, ns.Settings(measure).resolved())
        floor = across * batch.stack.rows.shape[1] / double
        _line(
            f"{measure}, a pair",
            lambda it=batch: [it.distances(it[k], others) for k in range(20)],
            400,
            floor,
        )
    pairs = [(batch[a], batch[b]) for a in range(20) for b in others]
    _line("ground distances", lambda: [len(ground_squares(*it)) for it in pairs], 400, floor)
    epsilon, unions = ns.Settings().resolved().epsilon, [union(*pair).rows for pair in pairs]
    floor = sum(it.size * len(it) / 2 for it in unions) / double
    _line("a union's ε-graph", lambda: [tolerance_graph(it, epsilon) for it in unions], 400, floor)
    floor, everything = batch.stack.rows.size * 256 / single, np.arange(40)
    _line("a spectrum", lambda: spectra_of(batch.stack, everything, 31, epsilon), 40, floor)
    view = open_view(bench.collection("corel1k")._store, ns.Settings().resolved())
    floor = sum(it.nbytes for it in view.tables.read(everything)) / copying
    _line("loading a signature", lambda: view.load(everything), 40, floor)
