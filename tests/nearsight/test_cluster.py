"""Indexing and evaluation on a real cluster of separate processes."""

import os
import signal
import time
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
        if progress.done == 2:
            os.kill(victims.pop(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

    monkeypatch.setattr("nearsight.index.analysis.read_picture", None)  # Only workers can.
    address = client.scheduler.address
    assert remote.index(tmp_path, scheduler=address, progress=kill_one).added == 12
    assert (results(remote, address), victims) == (expected, [])


def test_a_worker_with_another_pipeline_is_refused(client, tmp_path):
    write_photos(tmp_path, {"cats": 2})
    photos = ns.Collection.create("photos")
    client.wait_for_workers(2)
    patch = "import nearsight.workers; nearsight.workers.PIPELINE = {}"
    client.run(exec, patch.format(workers.PIPELINE + 1), {})
    try:
        with pytest.raises(ns.NearsightError, match="install the same Nearsight"):
            photos.index(tmp_path, scheduler=client.scheduler.address)
    finally:
        client.run(exec, patch.format(workers.PIPELINE), {})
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
