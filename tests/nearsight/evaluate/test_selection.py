import numpy as np
import pytest

import nearsight as ns
from photos import write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path, {"a": 5, "b": 5, "c": 3})
    return tmp_path


@pytest.fixture
def split(photos):
    photos.set_field(photos.images(), "split", "gallery")
    photos.set_field(["a/0.png", "a/1.png", "b/4.png", *photos.images("c")], "split", "query")
    return photos


@pytest.mark.parametrize(("query_where", "count"), [((), 7), ("split=query", 3), ("folder=b", 5)])
def test_ranks_are_those_of_a_filtered_search(split, query_where, count):
    run = split.evaluate(measure="emd", where="split=gallery", query_where=query_where)
    assert (run.run.plan.images, len(run.results[0].queries)) == (7, count)
    for query in run.results[0].queries:
        hits = split.search(query.path, measure="emd", where="split=gallery").hits
        right = [it.category == query.category for it in hits if it.path != query.path]
        assert query.ranks.tolist() == (np.flatnonzero(right) + 1).tolist()
    assert split.runs()[0].plan == run.run.plan


def test_a_filter_that_leaves_no_query_is_named_as_the_cause(split):
    with pytest.raises(ns.NearsightError, match="passes the filter"):
        split.evaluate(where="split=gallery", query_where="folder=c")


def test_a_stopped_run_does_not_go_on_with_other_images(split):
    def stop(progress):
        if progress.stage == "Evaluating":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        split.evaluate(where="split=gallery", progress=stop)
    split.set_field("a/0.png", "split", "gallery")
    split.set_field("a/2.png", "split", "query")
    with pytest.raises(ns.NearsightError, match="have changed"):
        split.resume_run(split.runs()[0])
