"""Finding this very thing: how well, at what cost, and among 100,000 pictures."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import nearsight as ns
from benchmarks.bench import LABELLED, Bench, duration, jpeg, report, seconds, spread_of, timings
from benchmarks.interfaces import command
from benchmarks.lookalikes import LOOKALIKES, VIEWS, lookalikes, photographed
from benchmarks.scale import NOTE
from nearsight.engine.keypoints.detection import STORED_POINTS
from nearsight.engine.keypoints.points import Keypoints
from nearsight.engine.opencv import cv2
from nearsight.engine.pipeline import base_recipe
from nearsight.home import home
from nearsight.index_store import collections, images, records
from nearsight.loading.kinds import KEYPOINTS
from nearsight.loading.tables import latest_tables

_CROWD, _BATCH = 100_000, 2000
_NOISE = 2.5  # Moves a descriptor about as far as a second photo of the same spot does.


def _covers(bench: Bench, name: str = "covers") -> ns.Collection:
    """The references among the cluttered photos."""
    covers = ns.Collection.open(name, create=True)
    covers.index(bench.data / "covers" / "reference", bench.data / "coco" / "images")
    return covers


def _cover_of(photo: Path) -> str:
    return f"{photo.name[:3]}.jpg"


def _find_covers(bench: Bench, covers: ns.Collection) -> None:
    photos, firsts, times = bench.sample(bench.files("covers/photos")), [], []
    covers.search(photos[0])
    for photo in photos:
        result = covers.search(photo)
        right = [Path(it.path).name == _cover_of(photo) for it in result.hits]
        wrong = any(it.verified and not same for it, same in zip(result.hits, right, strict=True))
        firsts.append((right[0], right[0] and result.hits[0].verified, wrong))
        times.append(result.seconds)
    # A pair's verdict depends on no other picture, so the last is as if the cover were left out.
    labels = "its cover comes first", "and is verified", "another picture is verified"
    for label, share in zip(labels, np.mean(firsts, axis=0), strict=True):
        report(label, f"{share:.3f} of {len(photos)} photos")
    report(f"a search among {len(covers):,}", spread_of(np.array(times)))


def objects(bench: Bench) -> None:
    """Photos of covers, views of objects, and whether geometry harms searches for a kind."""
    _find_covers(bench, _covers(bench))
    for name in "ukbench", *LABELLED:
        photos = bench.collection(name)
        asked = [{"by": "auto"}, {"by": "auto", "rerank": "neighbours"}, {"by": "object"}]
        found = [photos.evaluate(queries=bench.queries, **it).results[0].map for it in asked]
        report(
            f"{name}: mAP by auto; without geometry; by object",
            "; ".join(f"{it:.3f}" for it in found),
        )


def _jpeg(rgb: np.ndarray) -> bytes:
    return jpeg(Image.fromarray(rgb))


def verification(bench: Bench) -> None:
    """Other views of a photo should be verified, and pictures that share a part should not."""
    covers, random = _covers(bench), np.random.default_rng(1)
    photos = bench.sample(
        [it for it in covers if len(Path(it.path).stem) > 3], bench.queries or 100
    )
    scenes = [ns.read_picture(it).rgb for it in bench.sample(bench.files("corel1k"), 400)]
    for name, view in VIEWS.items():
        views = (view(ns.read_picture(it).rgb, random, scenes[at]) for at, it in enumerate(photos))
        firsts = [covers.search(_jpeg(it)).hits[0] for it in views]
        right = np.array([hit.path == it.path for hit, it in zip(firsts, photos, strict=True)])
        verified = right & [hit.verified for hit in firsts]
        report(f"{name}: first; and verified", f"{right.mean():.2f}; {verified.mean():.2f}")
    for kind in LOOKALIKES:
        families = [lookalikes(kind, 100 + at, scenes[4 * at : 4 * at + 4]) for at in range(10)]
        drawn = ns.Collection.open(kind, create=True)
        drawn.upload(
            {
                f"{at}/{k}.jpg": _jpeg(it)
                for at, each in enumerate(families)
                for k, it in enumerate(each)
            }
        )
        for how, view in ("as it is", lambda it, *_: it), ("photographed", photographed):
            found = [
                {
                    hit.path
                    for hit in drawn.search(view(each[0], random, scenes[-1])).hits
                    if hit.verified
                }
                for each in families
            ]
            own = sum(f"{at}/0.jpg" in it for at, it in enumerate(found))
            others = sum(map(len, found)) - own
            report(f"{kind}, {how}: itself verified; others", f"{own} of 10; {others} of 30")


def _sift_matching(files: Sequence[Path], queries: Sequence[Path]) -> float:
    """Seconds a query for OpenCV's usual recipe, with the pictures' keypoints made beforehand."""
    sift, matcher = cv2.SIFT.create(600), cv2.BFMatcher()

    def described(file: Path) -> tuple[np.ndarray, np.ndarray]:
        points, descriptors = sift.detectAndCompute(ns.read_picture(file).rgb, None)
        return cv2.KeyPoint.convert(points), descriptors

    stored = [it for it in map(described, files) if len(it[0]) > 1]

    def search(query: Path) -> None:
        ours, descriptors = described(query)
        for theirs, others in stored:
            pairs = matcher.knnMatch(descriptors, others, 2)
            good = np.array(
                [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.75 * b.distance]
            )
            if len(good) >= 10:
                cv2.findHomography(ours[good[:, 0]], theirs[good[:, 1]], cv2.USAC_MAGSAC, 5.0)

    return float(np.median(timings(search, queries)))


def _bytes_in(folder: Path, pattern: str) -> int:
    return sum(it.stat().st_size for it in folder.glob(pattern))


def object_cost(bench: Bench) -> None:
    """The time and the space that keypoints take, and a search beside OpenCV's SIFT matching."""
    files = [*bench.files("covers/reference"), *bench.files("coco"), *bench.files("ukbench")][:1000]
    photos, marks = ns.Collection.create(f"cost {time.time_ns()}"), {}

    def mark(progress: ns.Progress) -> None:
        marks.setdefault(progress.stage, time.process_time())

    photos.upload({f"{at}.jpg": it for at, it in enumerate(files)}, mark)
    taken = time.process_time() - marks["Finding keypoints"]
    report("keypoints and their index, a photo a core", duration(taken / len(files)))
    store = collections.find(home(), photos.name)
    tables = latest_tables(store, KEYPOINTS)[1]
    size = sum(it.nbytes for it in tables.read(tables.described))
    size += _bytes_in(store.derived, "votes-*/*/*")
    report("bytes an image", f"{size / len(files):,.0f}")
    queries = bench.sample(bench.files("covers/photos"), 50)
    times = timings(photos.search, queries)
    report("a search among 1,000", spread_of(times))
    peer = _sift_matching(files, queries[:3])
    report("OpenCV's SIFT matching of each", f"{duration(peer)}, {peer / np.median(times):.0f}x")
    photos.delete()


def _distractor(real: list[Keypoints], random: np.random.Generator) -> np.ndarray:
    """A quarter each of four real pictures' points, mirrored or not, with noisy descriptors."""
    parts = []
    for at in random.integers(len(real), size=4):
        source = real[at].mirrored if random.random() < 0.5 else real[at]
        nearest = np.argsort(np.abs(source.places - random.choice(source.places)))
        parts.append(source.rows[nearest[: STORED_POINTS // 4]].view(np.uint8))
    mixed = Keypoints(np.concatenate(parts).view(source.rows.dtype), (320, 320))
    noisy = mixed.descriptors + _NOISE * random.standard_normal(mixed.descriptors.shape, np.float32)
    places = np.column_stack([mixed.places.real, mixed.places.imag])
    return Keypoints.of(places, abs(mixed.poses), np.angle(mixed.poses), noisy, mixed.size).packed()


def _crowd(bench: Bench, name: str) -> None:
    """Add made-up signatures and keypoints, from sets that have nothing to do with the covers."""
    tables, real = [], []
    for each in "corel1k", "caltech20", "ukbench":
        source = collections.find(home(), bench.collection(each).name)
        looks, points = (latest_tables(source, it)[1] for it in (base_recipe(), KEYPOINTS))
        tables += looks.read(looks.described)
        real += [Keypoints.unpacked(it) for it in points.read(points.described) if len(it) > 200]
    jitter = 0.3 * np.vstack(tables).std(axis=0)
    jitter[-1] = 0  # The areas.
    store = collections.find(home(), name)
    for start in range(len(ns.Collection.open(name)), _CROWD, _BATCH):
        random, numbers = np.random.default_rng(start), range(start, min(start + _BATCH, _CROWD))
        paths = {random.bytes(16).hex(): f"made/{it:06}.jpg" for it in numbers}
        looks = {
            digest: tables[at % len(tables)]
            + jitter * random.standard_normal(len(jitter), np.float32)
            for at, digest in zip(numbers, paths, strict=True)
        }
        rows = [
            images.FileRow(it, images.UPLOADS, it, "made", digest, 0, 0, 320, 320)
            for digest, it in paths.items()
        ]
        points = {digest: _distractor(real, random) for digest in paths}
        with store.session(write=True) as session:
            records.write(session, base_recipe().key, looks)
            records.write(session, KEYPOINTS, points)
            images.put(session, rows)


def object_crowd(bench: Bench) -> None:
    """The covers among 100,000 pictures, most of them made up from real keypoints."""
    name = "covers in a crowd"
    if not collections.find(home(), name):
        ns.Collection.create(name, NOTE)
        _covers(bench, name)
    covers, photo = ns.Collection.open(name), bench.files("covers/photos")[0]
    if len(covers) < _CROWD:
        _crowd(bench, name)
    report(
        "the first search, which builds any index that is lacking",
        duration(seconds(lambda: covers.search(photo))),
    )
    _find_covers(bench, covers)
    size = _bytes_in(collections.find(home(), name).derived, "votes-*/*/*")
    report("the voting index on disk", f"{size / 1e6:,.0f} MB")
    for by in "look", "auto":
        command("search", photo, "-c", name, "--by", by)
        taken, memory = command("search", photo, "-c", name, "--by", by)
        report(
            f"`nearsight search --by {by}` as a whole process",
            f"{duration(taken)}, {memory:.0f} MB",
        )
