import threading

import pytest

import nearsight as ns
from nearsight.dashboard import catching_up, waiting
from nearsight.dashboard.catching_up import CatchingUp, Chore
from nearsight.dashboard.jobs import Jobs


@pytest.fixture(autouse=True)
def no_other_work(monkeypatch):
    for name in "_TASKS", "_ANSWERS":
        monkeypatch.setattr(waiting, name, Jobs())


def counting_to(total, done, meanwhile=lambda: None):
    def do(collection, report):
        while len(done) < total:
            done.append(collection.name)
            meanwhile()
            report(ns.Progress("Counting", len(done), total))

    return Chore(lambda _: len(done) == total, do)


def test_a_chore_waits_for_a_lull_stops_for_a_page_and_then_goes_on(pets, monkeypatch):
    clock, done = [0], []
    monkeypatch.setattr(catching_up, "monotonic", lambda: clock[0])
    work = CatchingUp([counting_to(5, done, lambda: len(done) == 2 and work.notice(pets))], lull=4)
    work.notice(pets)
    for clock[0], expected in (3, 0), (4, 2), (7, 2), (8, 5):
        work.step()
        assert len(done) == expected


def test_a_chore_waits_for_the_work_that_a_person_started(pets):
    done, ended = [], threading.Event()
    job = waiting.start((pets, "indexing"), lambda _: ended.wait())
    (work := CatchingUp([counting_to(1, done)], lull=0)).notice(pets)
    work.step()
    assert done == []
    ended.set()
    job.result()
    work.step()
    assert done == ["pets"]


def test_a_chore_that_fails_spares_the_others_and_is_tried_again_after_a_change(pets):
    def fail(collection, _):
        tries.append(collection.revision)
        raise ns.NearsightError("The originals are away.")

    tries, done = [], []
    work = CatchingUp([Chore(lambda _: False, fail), counting_to(1, done)], lull=0)
    for change in list, list, lambda: pets.set_category("cats/0.png", "lions"), pets.delete:
        change()
        work.notice(pets)
        work.step()
    assert (len(tries), len(set(tries)), done) == (2, 2, ["pets"])
