import threading

import pytest

import nearsight as ns
from nearsight.dashboard import jobs
from nearsight.dashboard.jobs import BackgroundJob, Jobs


def test_a_job_gives_its_result_or_raises_its_error():
    assert BackgroundJob(lambda report: 7).result() == 7
    with pytest.raises(ZeroDivisionError):
        BackgroundJob(lambda report: 1 / 0).result()


def test_time_left_follows_the_pace_of_the_stage_and_cancel_stops_the_next_report(monkeypatch):
    now, reported, go_on = [0.0], threading.Event(), threading.Event()
    monkeypatch.setattr(jobs, "monotonic", lambda: now[0])

    def work(report):
        for now[0], stage, done in [
            (0, "Reading", 50),
            (100, "Indexing", 10),
            (106, "Indexing", 40),
        ]:
            report(ns.Progress(stage, done, 100))
        reported.set()
        go_on.wait()
        report(ns.Progress("Indexing", 41, 100))

    job = BackgroundJob(work)
    reported.wait()
    assert not job.finished()
    assert job.seconds_left == pytest.approx(12)
    job.cancel()
    go_on.set()
    with pytest.raises(ns.NearsightError, match="Stopped"):
        job.result()
    assert job.progress.done == 40


def test_one_key_has_one_job_until_it_is_finished_and_forgotten():
    board, go_on = Jobs(), threading.Event()
    first = board.start("key", lambda report: go_on.wait())
    board.forget("key")
    assert board.start("key", lambda report: 2) is first
    go_on.set()
    first.result()
    board.forget("key")
    assert board.start("key", lambda report: 2).result() == 2


def test_old_results_are_dropped_and_running_jobs_are_not():
    board, go_on = Jobs(results_kept=2), threading.Event()
    running = board.start("running", lambda report: go_on.wait())
    for key in range(5):
        board.start(key, lambda report: None).result()
    assert board.get(0) is None
    assert board.get(4).finished()
    assert board.get("running") is running
    go_on.set()
