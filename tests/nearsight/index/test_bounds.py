"""Memory in flight does not grow with the number of files or of threads."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import nearsight as ns
from nearsight import workers
from nearsight.files import memory
from nearsight.files.pictures import read_picture
from photos import png


@pytest.mark.parametrize(("size", "most"), [(1, 3 * 4 + 1), (400, 3), (2000, 1)])
def test_few_tasks_are_in_flight_and_fewer_large_ones(monkeypatch, size, most):
    monkeypatch.setattr(workers, "BYTES_IN_FLIGHT", 1000)
    taken = []
    tasks = (taken.append(key) or (key, partial(len, bytes(size))) for key in range(50))
    with ThreadPoolExecutor(4) as pool:
        flying = [len(taken) - key for key, _ in workers.Workers(pool, 4).run(tasks)]
    assert (len(flying), max(flying)) == (50, most)


def test_a_picture_waits_until_there_is_room_to_decode_it():
    reader = threading.Thread(target=read_picture, args=[png(0)])
    with memory.room_for(10 * memory.DECODING_BYTES):
        reader.start()
        reader.join(0.2)
        assert reader.is_alive()
    reader.join()


def test_python_holds_no_row_for_each_image(monkeypatch):
    monkeypatch.setattr("nearsight.index.rescan._GROUP_FILES", 50)
    monkeypatch.setattr("nearsight.index.analysis._BATCH_IMAGES", 50)
    content, held = png(0, size=(8, 8)), []

    def count(progress):
        if progress.done == progress.total:
            gc.collect()
            held.append(
                sum(
                    type(it).__module__ == "nearsight.index_store.images" for it in gc.get_objects()
                )
            )

    photos = ns.Collection.create("photos")
    photos.upload(((f"{number}.png", content) for number in range(1000)), count)
    photos.upload([("another.png", content)], count)
    (photos._store.uploads / "found.png").write_bytes(content)
    photos.index(progress=count)
    assert len(held) == 3
    assert max(held) < 300
