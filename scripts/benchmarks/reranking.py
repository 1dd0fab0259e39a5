"""What the neighbours reranker and an unwanted example do to the results."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import nearsight as ns
from benchmarks.bench import LABELLED, Bench, duration, jpeg, report, seconds, spread_of, timings
from benchmarks.scale import of_signatures

_SETS = (*LABELLED, "ukbench")
_PAGE, _LESS_QUERIES = 20, 60
_LINKED = {"measure": "soft-tnm", "rerank": "neighbours"}
_LESS_BY_LOOK = {
    **{name: {"measure": name} for name in ("tnm", "emd", "irm", "soft-tnm")},
    "soft-tnm with neighbours": _LINKED,
    "a box": {"box": True, "by": "look"},
}


def _less(bench: Bench, what: str, box: bool = False, **settings: Any) -> None:
    """The first wrong hit is unwanted. It is left out before too, so its removal is no gain."""

    def changes(photos: ns.Collection) -> Iterator[int]:
        for query in bench.sample(photos.images(), _LESS_QUERIES):
            middle = query.width // 4, query.height // 4, query.width // 2, query.height // 2
            search = partial(photos.search, query, box=middle if box else None, **settings)
            hits = search(top=_PAGE + 2).hits[1:]
            if wrong := [it for it in hits[:_PAGE] if it.category != query.category]:
                hits.remove(wrong[0])
                pages = hits, search(top=_PAGE + 1, unlike=wrong[0]).hits[1:]
                before, after = (sum(it.category == query.category for it in at) for at in pages)
                yield after - before

    found = np.array([it for name in LABELLED for it in changes(bench.collection(name))])
    helped, level, hurt = (np.count_nonzero(np.sign(found) == it) for it in (1, 0, -1))
    report(what, f"helped {helped}, level {level}, hurt {hurt}; {found.mean():+.2f} right hits")


def less(bench: Bench) -> None:
    """What one unwanted example does to the number of right hits in the first 20."""
    for what, settings in _LESS_BY_LOOK.items():
        _less(bench, what, **settings)


def reranked_subjects(bench: Bench) -> None:
    """The neighbours reranker and an unwanted example, by subject."""
    for name in _SETS:
        photos = bench.collection(name)
        run = photos.evaluate(queries=bench.queries, by="subject", rerank=["", "neighbours"])
        report(name, "{:.4f} before, {:.4f} after".format(*(it.map for it in run.results)))
    _less(bench, "one unwanted example", by="subject")


def reranked_crowd(bench: Bench) -> None:
    """The neighbours reranker on four sets in one collection, which is searched by shortlist."""
    photos = ns.Collection.open("four sets", create=True)
    for name in _SETS:
        photos.index(bench.data / name)
    for name in _SETS:
        top, shares = 3 if name == "ukbench" else _PAGE, []
        for file in bench.sample(bench.files(name), 60):
            results = (
                photos.search(file, measure="soft-tnm", rerank=it, top=top + 1).hits
                for it in ("", "neighbours")
            )
            shares.append([[it.category == at[0].category for it in at[1:]] for at in results])
        before, after = np.mean(shares, axis=(0, 2))
        report(f"{name}, right in the first {top}", f"{before:.3f} before, {after:.3f} after")


def reranking_time(bench: Bench) -> None:
    """Searches with and without the neighbours reranker, on corel1k and --size signatures."""
    small = ns.Collection.create("growing")
    small.index(bench.data / "corel1k")
    for photos in small, of_signatures(bench):
        starts = bench.sample(range(len(photos)), 30)
        queries = [photos.images(start=it, stop=it + 1)[0] for it in starts]
        for rerank in "", "neighbours":
            times = timings(partial(photos.search, measure="soft-tnm", rerank=rerank), queries)
            report(f"{len(photos):,} images, {rerank or 'plain'}", spread_of(times))
    small.upload({"added.jpg": jpeg(ImageOps.flip(Image.open(bench.files("corel1k")[0])))})
    search = partial(small.search, "added.jpg")
    search(measure="soft-tnm")
    report("linking them again after adding one", duration(seconds(lambda: search(**_LINKED))))
    small.delete()
