"""Print the table in `search/weakness.py`, and how well it tells near results from none.

It takes a probe set, then the names of indexed collections with categories.
"""

import sys

import numpy as np

import nearsight as ns

MEASURES, QUERIES = ("tnm", "soft-tnm", "emd", "irm"), 25
# The percentage of queries that have a picture of their own category within reach. Such pictures
# often look quite unlike, so by look a limit that took in as many would rule next to nothing out.
KEPT = {"subject": 95, "look": 85}


def nearest(photos: ns.Collection, query: ns.Image, measure: str, probes: str) -> list[float]:
    """The distance to the nearest other image of its category, and to the nearest of any other."""
    tests = (ns.Where("category", it, query.category or "") for it in ("=", "!="))
    asked = {"measure": measure, "probes": probes, "top": 2}
    found = (photos.search(query, where=it, **asked).hits for it in tests)
    return [next(it.distance for it in hits if it.path != query.path) for hits in found]


def main(probes: str, *names: str) -> None:
    random, asks = np.random.default_rng(0), []
    for photos in map(ns.Collection.open, names):
        images = photos.images()
        asks += [(photos, images[at]) for at in random.choice(len(images), QUERIES, replace=False)]
    for measure in MEASURES:
        own, other = np.transpose([nearest(*it, measure, probes) for it in asks])
        reach = np.percentile(own, KEPT[ns.Settings(probes=probes).way])
        shares = (other > reach).reshape(len(names), -1).mean(axis=1).round(2)
        print(f'"{measure}": {reach:.3g},  # Weak without their category: {shares}')


if __name__ == "__main__":
    main(*sys.argv[1:])
