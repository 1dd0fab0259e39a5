"""Indexing and evaluation on a real cluster of separate processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest

import nearsight as ns
from nearsight import workers
from photos import write_photos

distributed = pytest.importorskip("distributed")


def start(count):
    return distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard, a scheduler serves HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def client():
    with start(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def results(photos, scheduler=None):
    searches = [[(it.path, it.distance) for it in photos.search(q).hits] for q in photos.images()]
    found = photos.evaluate(measure=["tnm", "pmhd"], shortlist=[None, 5], scheduler=scheduler)
    return searches, [[query.ranks.tolist() for query in it.queries] for it in found.results]


def test_results_equal_the_local_ones_though_a_worker_is_killed(client, tmp_path, monkeypatch):
    write_photos(tmp_path, {"cats": 6, "dogs": 6})
    local, remote = ns.Collection.create("local"), ns.Collection.create("remote")
    local.index(tmp_path)
    expected, victims = results(local), list(client.run(os.getpid).values())[:1]

    def kill_one(progress):
        if progress[:2] == ("Indexing", 2):
            os.kill(victims.pop(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

    monkeypatch.setattr("nearsight.index.analysis.read_picture", None)  # Only workers can.
    monkeypatch.setattr("nearsight.index.keypoints.find_keypoints", None)
    address = client.scheduler.address
    assert remote.index(tmp_path, scheduler=address, progress=kill_one).added == 12
    assert remote.is_prepared(by="object")
    assert (results(remote, address), victims) == (expected, [])


@contextmanager
def dask_process(change, *arguments):
    """Run the `dask` command in a Python to which `change` has been made."""
    code = f"import sys; {change}; from dask.__main__ import main; main()"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments, *local]) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(client, change):
    return dask_process(change, "worker", client.scheduler.address, "--no-nanny", "--nthreads=1")


NO_NEARSIGHT = "sys.modules['nearsight'] = None"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A client of a scheduler that has no Nearsight, with one worker that has it."""
    file = tmp_path_factory.mktemp("scheduler") / "address.json"
    with (
        dask_process(NO_NEARSIGHT, "scheduler", "--port=0", f"--scheduler-file={file}"),
        distributed.Client(scheduler_file=file, set_as_default=False) as client,
        worker(client, "pass"),
    ):
        client.wait_for_workers(1, timeout=60)
        yield client


def test_a_scheduler_needs_no_nearsight(bare, tmp_path):
    write_photos(tmp_path, {"cats": 2, "dogs": 2})
    photos, address = ns.Collection.create("photos"), bare.scheduler.address
    assert photos.index(tmp_path, scheduler=address).added == 4
    assert results(photos, address) == results(photos)


def test_what_a_worker_lacks_for_a_task_is_named(bare, monkeypatch):
    monkeypatch.setitem(sys.modules, "my_measures", module := type(sys)("my_measures"))
    exec("def mine(): pass", vars(module))
    with (
        workers.workers(bare.scheduler.address) as pool,
        pytest.raises(ns.NearsightError, match=r"On the worker tcp.*No module named 'my_measures'"),
    ):
        list(pool.run([(0, partial(module.mine))]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (NO_NEARSIGHT, "cannot import Nearsight"),
        ("import nearsight.workers as w; w.PIPELINE = 0", r"has Nearsight \S+ \(pipeline 0\)"),
        ("import nearsight.workers as w; del w._version, w._run_packed", "has another version"),
    ],
    ids=["none", "another pipeline", "an older one"],
)
def test_a_worker_with_the_wrong_nearsight_is_named_and_left_running(bare, tmp_path, change, cause):
    write_photos(tmp_path, {"cats": 2})
    photos, good = ns.Collection.create("photos"), set(bare.nthreads())
    with workers.workers(bare.scheduler.address) as started, worker(bare, change) as process:
        bare.wait_for_workers(2, timeout=60)
        [late] = set(bare.nthreads()) - good
        with pytest.raises(ns.NearsightError, match=f"The worker {late} {cause}"):
            list(started.run((k, partial(time.sleep, 0.1)) for k in range(100)))
        with pytest.raises(ns.NearsightError, match=f"The worker {late} {cause}"):
            photos.index(tmp_path, scheduler=bare.scheduler.address)
        assert bare.submit(os.getpid, workers=[late], pure=False).result(60) == process.pid
        bare.retire_workers([late])
    assert len(photos) == 0


def test_a_scheduler_that_goes_is_a_plain_error(tmp_path):
    write_photos(tmp_path, {"cats": 9})
    photos = ns.Collection.create("photos")
    with start(1) as cluster:

        def close(progress):
            if progress.done == 1:
                cluster.close()

        with pytest.raises(ns.NearsightError, match="has gone"):
            photos.index(tmp_path, scheduler=cluster.scheduler_address, progress=close)
    assert len(photos) >= 1


def test_a_run_stops_when_it_has_no_workers_and_goes_on_later(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_WORKER_SECONDS", 1)
    write_photos(tmp_path, {"cats": 9})
    photos, finished = ns.Collection.create("photos"), []
    with start(1) as cluster:

        def dismiss(progress):
            finished.append(progress.done)
            if progress.done == 1:
                cluster.scale(0)
                cluster.sync(cluster._correct_state)

        for _ in ("all have gone", "none joins"):
            with pytest.raises(ns.NearsightError, match="no running worker for 1 seconds"):
                photos.index(tmp_path, scheduler=cluster.scheduler_address, progress=dismiss)
    assert len(photos) == max(finished) > 0
    assert photos.index(tmp_path).added == 9 - max(finished)


def test_workers_that_join_later_get_work(client, monkeypatch):
    monkeypatch.setattr(workers, "_COUNT_SECONDS", 0.01)
    client.wait_for_workers(2)
    with workers.workers(client.scheduler.address) as pool:
        pool.threads = 1  # As if one had joined at the start.
        list(pool.run([(0, partial(time.sleep, 0.2))]))
        assert pool.threads == 2
