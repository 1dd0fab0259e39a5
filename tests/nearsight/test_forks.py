"""The library in a forked `multiprocessing` worker, whatever the parent was doing."""

import pytest

from photos import write_photos
from programs import needs_fork, needs_model, run_python

pytestmark = needs_fork

FORKING = """
import faulthandler, multiprocessing, os, threading, time

def watched(function, *args):
    faulthandler.dump_traceback_later(300, exit=True)
    return function(*args)

def forked(function, *args):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(watched, (function, *args)).get(310)

def work(name, probes=None):
    import nearsight as ns
    photos = ns.Collection.create(name)
    photos.index(os.environ["PHOTOS"])
    hits = photos.search(photos.images()[0], probes=probes, shortlist=5).hits
    found = photos.evaluate(measure=["tnm", "pmhd"], shortlist=[None, 5])
    return (
        [(hit.path, hit.distance) for hit in hits],
        [[query.ranks.tolist() for query in it.queries] for it in found.results],
    )
"""


@pytest.fixture
def run(tmp_path):
    write_photos(tmp_path, {"cats": 4, "dogs": 4})
    return lambda code: run_python(FORKING + code, PHOTOS=tmp_path)


def test_a_child_gets_the_parents_results_whether_or_not_the_parent_had_worked(run):
    assert run('print(forked(work, "a") == work("b") == forked(work, "c"))') == "True\n"


def test_a_child_works_while_the_parents_threads_are_at_work(run):
    code = """
import itertools, nearsight as ns
right, done = work("first"), threading.Event()

def toil(name):
    for turn in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
        assert work(f"{name} {turn}") == right

def search():
    photos = ns.Collection.open("first")
    return [(hit.path, hit.distance) for hit in photos.search(photos.images()[0], shortlist=5).hits]

from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(2) as threads:
    toiling = [threads.submit(toil, name) for name in "ab"]
    try:
        for turn in range(5):
            assert forked(work, f"child {turn}") == right and forked(search) == right[0]
    finally:
        done.set()
print([it.result() for it in toiling])
"""
    assert run(code) == "[None, None]\n"


def test_every_lock_of_a_module_or_a_class_is_free_in_a_child(run):
    code = """
import sys
from functools import cached_property
from nearsight.engine.forks import ForkSafeLock
work("first")
kinds = ForkSafeLock, type(threading.Lock()), type(threading.RLock()), threading.Condition

def locks():
    modules = [it for name, it in list(sys.modules.items()) if name.startswith("nearsight.")]
    found = {f"{it.__name__}.{name}": value for it in modules for name, value in vars(it).items()}
    for name, owner in list(found.items()):
        if isinstance(owner, type) and owner.__module__.startswith("nearsight."):
            for key, member in vars(owner).items():
                if isinstance(member, cached_property):
                    found[f"{name}.{key}"] = getattr(member, "lock", None)
    return {name: lock for name, lock in found.items() if type(lock) in kinds}

def is_stuck(name):
    taking = threading.Thread(target=locks()[name].__enter__, daemon=True)
    taking.start(), taking.join(5)
    return taking.is_alive()

def is_stuck_in_a_child(name, lock):
    held, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            held.set(), done.wait(1)  # Not for ever, since a fork may wait for the lock.

    threading.Thread(target=hold).start(), held.wait()
    try:
        return forked(is_stuck, name)
    finally:
        done.set()

assert locks()
print([name for name, lock in locks().items() if is_stuck_in_a_child(name, lock)])
"""
    assert run(code) == "[]\n"


def test_a_fork_waits_for_a_kernel_that_is_being_compiled(run):
    code = """
import numba
from nearsight.engine.kernels.compiled import global_compiler_lock
started = threading.Event()

def compile_slowly():
    with global_compiler_lock:
        started.set()
        time.sleep(0.5)

def one():
    return numba.njit(lambda: 1)()

threading.Thread(target=compile_slowly).start()
started.wait()
print(forked(one), one())
"""
    assert run(code) == "1 1\n"


def test_a_child_builds_an_index_and_a_map_after_the_parent_has_used_openmp(run):
    code = """
import faiss, numpy as np
from sklearn.manifold import TSNE
points = np.random.default_rng(0).normal(size=(2000, 32)).astype("f4")
faiss.knn(points, points, 1), TSNE(max_iter=250).fit(points[:40])

def build():
    from nearsight.engine.layout import embed
    from nearsight.engine.shortlist import faiss_index
    faiss_index.FLAT_UP_TO = 100
    index = faiss_index.SketchIndex.trained(points, 2000, by_angle=True)
    index.add(np.arange(2000), points)
    index.remove(np.arange(2))
    index = faiss_index.SketchIndex.from_bytes(memoryview(index.to_bytes()))
    return index.search(points[2:4], 1).tolist(), embed(points[:40]).shape

print(forked(build))
"""
    assert run(code) == "([[2], [3]], (40, 2))\n"


@needs_model
def test_a_child_runs_the_model_whether_the_parent_is_preparing_it_or_has_run_it(run):
    code = """
import numpy as np
from nearsight.engine.models import dinov2, network

def look():
    return dinov2.tokens(np.arange(243, dtype=np.uint8).reshape(9, 9, 3))[:2].tolist()

first = threading.Thread(target=look)
first.start()
while first.is_alive() and not network._preparing.locked():
    time.sleep(0.001)
print(forked(look) == look() == forked(look))
"""
    assert run(code) == "True\n"
