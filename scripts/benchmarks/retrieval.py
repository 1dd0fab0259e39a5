"""The quality of results."""

import itertools
from functools import partial

import numpy as np
from PIL import Image

import nearsight as ns
from benchmarks.bench import (
    LABELLED,
    REGION_MEASURES,
    Bench,
    duration,
    jpeg,
    report,
    seconds,
    spread_of,
    timings,
)
from benchmarks.varied import COPIES, SETS

_FAMILIES = {
    "colour": ("lightness", "redness", "yellowness", "chroma", "spread"),
    "position": ("height", "off-"),
    "oriented texture": ("upright", "square", "vertical", "straight", "slant", "ring"),
    "contrast and local patterns": (
        "contrast",
        "colour-contrast",
        "grain",
        "skew",
        "dark-",
        "light-",
    ),
    "context": ("near-", "whole-"),
}


def _maps(bench: Bench, what: str, diffuse: bool = False, **settings: object) -> None:
    runs = [
        bench.collection(name).evaluate(queries=bench.queries, diffuse=diffuse, **settings)
        for name in LABELLED
    ]
    report(what + ", diffused" * diffuse, "  ".join(f"{run.results[0].map:.3f}" for run in runs))


def quality(bench: Bench) -> None:
    """mAP on corel1k, caltech20 and scenes."""
    for probes, measure in itertools.product(
        ("paper", "perceptual"), (*REGION_MEASURES, "soft-tnm")
    ):
        _maps(bench, f"{measure}, {probes}", measure=measure, probes=probes)
    for measure in "soft-tnm", "tnm":
        _maps(bench, f"{measure}, perceptual", True, measure=measure)


def kinds(bench: Bench) -> None:
    """mAP with no model on ten kinds of picture: tNM, soft tNM, and that with neighbours."""
    for name, pictures in SETS.items():
        if name in (*LABELLED, "ukbench"):
            photos = bench.collection(name)
        elif len(photos := ns.Collection.open(f"labelled {name}", create=True)) == 0:
            labelled = enumerate(pictures(bench.data))
            photos.upload({f"{label}/{number}.png": it for number, (label, it) in labelled})
        found = (
            photos.evaluate(queries=bench.queries, measure=measure, rerank=rerank).results[0].map
            for measure, rerank in [("tnm", ""), ("soft-tnm", ""), ("soft-tnm", "neighbours")]
        )
        report(name, "  ".join(f"{it:.3f}" for it in found))


def semantic(bench: Bench) -> None:
    """mAP and times with the semantic probes, which need their extra."""
    files = bench.sample(bench.files("corel1k"), 30)
    times = timings(lambda file: ns.signature(file, "semantic"), files)
    report("a signature on one core", spread_of(times))
    photos = bench.collection("corel1k")
    if not photos.is_prepared(probes="semantic"):
        report(
            "adding them to corel1k", duration(seconds(lambda: photos.prepare(probes="semantic")))
        )
    for measure in REGION_MEASURES:
        search = partial(photos.search, measure=measure, probes="semantic")
        report(f"a search by {measure}", spread_of(timings(search, files)))
    _maps(bench, "tnm, semantic", probes="semantic")
    for diffuse in False, True:
        _maps(bench, "irm, semantic", diffuse, measure="irm", probes="semantic")


def families(bench: Bench) -> None:
    """IRM's mAP as each family of the perceptual probes is added."""
    chosen = []
    for family, starts in _FAMILIES.items():
        chosen += [name for name in ns.PROBE_SETS["perceptual"].scales if name.startswith(starts)]
        _maps(
            bench, f"with {family} ({len(chosen)} probes)", measure="irm", probes=",".join(chosen)
        )


def shortlists(bench: Bench) -> None:
    """The share of corel1k's exact top 20 that shortlists of 50, 100 and 200 find."""
    photos = bench.collection("corel1k")
    for probes, measure in itertools.product(("perceptual", "paper"), REGION_MEASURES):
        recalls = (
            photos.shortlist_recall(100, measure=measure, probes=probes, shortlist=it)
            for it in (50, 100, 200)
        )
        report(f"{measure}, {probes}", "  ".join(f"{recall:.3f}" for recall in recalls))


def copies(bench: Bench) -> None:
    """How often a copy of a corel1k photo finds its original first."""
    photos = bench.collection("corel1k")
    images = bench.sample(photos.images())
    for (name, change), probes in itertools.product(COPIES.items(), ("perceptual", "paper")):
        found = []
        for image in images:
            query = ns.signature(change(Image.open(image.file)), probes)
            firsts = (photos.search(query, measure=it, top=1).hits[0] for it in REGION_MEASURES)
            found.append([hit.image.digest == image.digest for hit in firsts])
        shares = zip(REGION_MEASURES, np.mean(found, axis=0), strict=True)
        report(
            f"{name}, {probes}", "  ".join(f"{measure} {share:.3f}" for measure, share in shares)
        )


def boxes(bench: Bench) -> None:
    """How often a random quarter of a photo finds it in the top 5."""
    for name in "corel1k", "scenes":
        photos, random, found = bench.collection(name), np.random.default_rng(0), []
        for image in bench.sample(photos.images(), bench.queries or 300):
            width, height = image.width // 2, image.height // 2
            x, y = random.integers(0, (width + 1, height + 1)).tolist()
            crop = jpeg(Image.open(image.file).crop((x, y, x + width, y + height)))
            asks = (image, (x, y, width, height)), (crop, (0, 0, width, height))
            results = (photos.search(query, box=box, top=5, by="look") for query, box in asks)
            found.append([image.path in [hit.path for hit in it.hits] for it in results])
        report(
            name,
            "{:.3f} as a box on the photo, {:.3f} as a file of its own".format(
                *np.mean(found, axis=0)
            ),
        )


def feedback(bench: Bench) -> None:
    """Precision of the next 20 unjudged images, before and after judging the top 20."""
    for name in LABELLED:
        photos, precisions = bench.collection(name), []
        for query in bench.sample(photos.images(), 60):
            before = [hit.image for hit in photos.search(query, top=41, by="look").hits]
            judged = before[:21]
            like = [image for image in judged if image.category == query.category]
            unlike = [image for image in judged if image not in like]
            hits = photos.search(like, unlike=unlike, top=41, by="look").hits
            after = [hit.image for hit in hits if hit.image not in judged][:20]
            precisions.append(
                [
                    np.mean([it.category == query.category for it in some])
                    for some in (before[21:], after)
                ]
            )
        report(name, "{:.3f} before, {:.3f} after".format(*np.mean(precisions, axis=0)))
