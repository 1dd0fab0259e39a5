"""Search by subject, by words and by a box, beside one plain embedding for each picture."""

import itertools
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

import nearsight as ns
from benchmarks.bench import LABELLED, Bench, duration, report, seconds, spread_of, timings
from benchmarks.interfaces import command
from nearsight.engine.matches import MatchScorer
from nearsight.engine.models import dinov2, siglip2
from nearsight.engine.pipeline import SUBJECTS
from nearsight.engine.probes.subject import REGIONS, WIDTH, unit
from nearsight.engine.threads import spread
from nearsight.home import home
from nearsight.index_store import collections, images, records
from nearsight.loading.tables import Tables, latest_tables

PLAIN = "SigLIP 2", "DINOv2"
_TOP, _BATCH = 20, 500
_MIX = 0.6, 0.25, 0.15  # How much of a composed picture comes from each of three photos.
_NOISE = 0.44  # Each row then takes in this much of an unrelated one, so that none repeats.


def _prepared(bench: Bench, name: str) -> ns.Collection:
    photos = bench.collection(name)
    photos.prepare(by="subject")
    return photos


def _embed(picture: np.ndarray) -> np.ndarray:
    """SigLIP 2's pooled vector and DINOv2's class token, side by side."""
    pooled = siglip2.pool(siglip2.tokens(picture))[0]
    return np.r_[pooled, unit(dinov2.tokens(picture, rounded=True)[0])]


def _plain(bench: Bench, name: str, sources: Sequence, read=ns.read_picture) -> list[np.ndarray]:
    if not (file := bench.scratch / f"plain-{name}.npy").exists():
        np.save(file, spread(lambda it: _embed(read(it).rgb), sources))
    return np.hsplit(np.load(file), [siglip2.WIDTH])


def _precision(right: np.ndarray, scores: np.ndarray, leaving: int | None = None) -> float:
    kept = np.arange(len(right)) != leaving
    return average_precision_score(right[kept], scores[kept])


def subject(bench: Bench) -> None:
    """mAP by subject on corel1k, caltech20, scenes and ukbench, and of plain embeddings."""
    for name in *LABELLED, "ukbench":
        photos = _prepared(bench, name)
        kinds = np.array([it.category for it in photos.images()])
        [scores] = photos.evaluate(by="subject", queries=bench.queries).results
        plain = [
            np.mean([_precision(kinds == kinds[at], row, at) for at, row in enumerate(it @ it.T)])
            for it in _plain(bench, name, photos.images())
        ]
        report(name, f"{scores.map:.4f}; {_beside(plain)}")


def _beside(figures: Sequence[float]) -> str:
    return ", ".join(f"{name} {it:.3f}" for name, it in zip(PLAIN, figures, strict=False))


class _Coco:
    """The photos, and which of them hold each kind of object."""

    def __init__(self, bench: Bench) -> None:
        self.photos = _prepared(bench, "coco")
        self.truth = json.loads((bench.data / "coco/truth.json").read_text())
        self.images = self.photos.images()
        self.places = {Path(it.path).name: at for at, it in enumerate(self.images)}
        names = list(self.places)
        self.holds = {kind: np.isin(names, it) for kind, it in self.truth["holds"].items()}

    def place(self, hit: ns.Hit) -> int:
        return self.places[Path(hit.path).name]

    def scores(self, query: object = (), **options: object) -> np.ndarray:
        """Higher for each photo that a search puts earlier."""
        hits = self.photos.search(query, by="subject", top=len(self.images), **options).hits
        return -np.argsort(list(map(self.place, hits)))

    def in_halves(self, kinds: Sequence[str], figures: Sequence[float]) -> str:
        """The mean, and that over every other kind of object and over the rest."""
        odd, figures = np.isin(kinds, list(self.holds)[1::2]), np.array(figures)
        return (
            f"{figures.mean():.3f} (halves {figures[~odd].mean():.3f}, {figures[odd].mean():.3f})"
        )


def words(bench: Bench) -> None:
    """Names, captions, and words beside a photo or unwanted, on coco."""
    coco = _Coco(bench)
    vectors, kinds = _plain(bench, "coco", coco.images)[0], list(coco.holds)
    alone = {kind: coco.scores(words=kind) for kind in kinds}
    found = [_precision(coco.holds[it], alone[it]) for it in kinds]
    plain = list(map(_precision, coco.holds.values(), siglip2.words(kinds) @ vectors.T))
    report("an object's name, mAP", f"{coco.in_halves(kinds, found)}; {_beside([np.mean(plain)])}")

    names, texts = zip(*bench.sample(list(coco.truth["captions"].items())), strict=True)
    own = np.array([coco.places[it] for it in names])
    firsts = [coco.place(coco.photos.search(words=it, top=1).hits[0]) for it in texts]
    plain = np.mean((siglip2.words(texts) @ vectors.T).argmax(axis=1) == own)
    report("a caption finds its photo first", f"{np.mean(firsts == own):.3f}; {_beside([plain])}")
    _mixtures(coco, alone)


def _mixtures(coco: _Coco, alone: dict[str, np.ndarray]) -> None:
    """On pairs of kinds that are found both together and apart. Nearly every photo has a person."""
    joined, parted = [], []
    for a, b in itertools.permutations(sorted(coco.holds.keys() - {"person"}), 2):
        both, only = coco.holds[a] & coco.holds[b], coco.holds[a] & ~coco.holds[b]
        if min(both.sum(), only.sum()) < 8:
            continue
        photo = coco.images[own := np.flatnonzero(only)[alone[a][only].argmax()]]
        ways = coco.scores(photo), alone[b], coco.scores(photo, words=b)
        joined.append([_precision(both, it, own) for it in ways])
        ways = alone[a], coco.scores(words=a, unlike_words=b)
        parted.append([[_precision(only, it), coco.holds[b][it > -_TOP].mean()] for it in ways])
    figures = "the photo {:.3f}, the words {:.3f}, both {:.3f}".format(*np.mean(joined, axis=0))
    report(f"a photo of A and the words B find both, {len(joined)} pairs, mAP", figures)
    before, after = np.mean(parted, axis=0)
    report("A without B, mAP", f"the words A {before[0]:.3f}, with B unwanted {after[0]:.3f}")
    report(f"the share of the first {_TOP} that hold B", f"{before[1]:.3f}, then {after[1]:.3f}")


def _overlap(a: Sequence[float], b: Sequence[float]) -> float:
    (x, y, w, h), (u, v, s, t) = a, b
    shared = max(min(x + w, u + s) - max(x, u), 0) * max(min(y + h, v + t) - max(y, v), 0)
    return shared / (w * h + s * t - shared)


def subject_boxes(bench: Bench) -> None:
    """A box finds other photos with that kind of object, on coco."""
    coco = _Coco(bench)
    queries, found, overlaps = coco.truth["box_queries"], [], []
    own, kinds = [coco.places[it["path"]] for it in queries], [it["label"] for it in queries]
    for query, at, kind in zip(queries, own, kinds, strict=True):
        box = ns.Box(coco.images[at], query["box"])
        hits = coco.photos.search(box, by="subject", top=len(coco.images)).hits
        found.append(_precision(coco.holds[kind], -np.argsort(list(map(coco.place, hits))), at))
        for hit in hits[:10]:
            objects = coco.truth["objects"][Path(hit.path).name]
            right = [it["box"] for it in objects if it["label"] == kind]
            if right and coco.place(hit) != at:
                overlaps.append(max(_overlap(hit.box, it) for it in right))

    def crop(query: dict) -> object:
        (x, y, w, h), photo = query["box"], coco.images[coco.places[query["path"]]]
        return ns.read_picture(ns.read_picture(photo).rgb[y : y + h, x : x + w])

    pairs = _plain(bench, "boxes", queries, crop), _plain(bench, "coco", coco.images)
    plain = [
        np.mean(list(map(_precision, map(coco.holds.get, kinds), crops @ wholes.T, own)))
        for crops, wholes in zip(*pairs, strict=True)
    ]
    report("mAP", f"{coco.in_halves(kinds, found)}; {_beside(plain)}")
    touching = np.mean(np.array(overlaps) > 0.1)
    report("a right hit's box: mean IoU; over 0.1", f"{np.mean(overlaps):.2f}; {touching:.2f}")


def _tables(name: str) -> Tables:
    return latest_tables(collections.find(home(), name), SUBJECTS)[1]


def _composed(real: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Tables whose regions come from three photos each, as their whole picture's vector does."""
    photos = real[random.integers(len(real), size=(len(_MIX), count))]
    sources = random.choice(len(_MIX), (count, 1 + REGIONS), p=_MIX)
    made, vectors = photos[0].copy(), photos[..., :WIDTH]
    rows = vectors[sources, np.arange(count)[:, None], np.arange(1 + REGIONS)].astype(np.float32)
    shares = unit(np.mean(sources[:, 1:, None] == np.arange(len(_MIX)), axis=1))
    rows[:, 0] = np.einsum("nk,knw->nw", shares, vectors[:, :, 0])
    others = random.integers(len(real), size=sources.shape), random.permutation(1 + REGIONS)
    rows = (
        np.float32((1 - _NOISE**2) ** 0.5) * rows + np.float32(_NOISE) * real[others][..., :WIDTH]
    )
    made[..., :WIDTH] = np.rint(rows).clip(-127, 127)
    return made


def _crowd(bench: Bench) -> ns.Collection:
    if collections.find(home(), name := f"{bench.size} subjects"):
        return ns.Collection.open(name)
    tables = [_tables(_prepared(bench, it).name) for it in (*LABELLED, "coco")]
    real = np.array(
        [it for some in tables for it in some.read(some.described) if len(it) > REGIONS]
    )
    crowd = ns.Collection.create(name, "Composed for a benchmark. It has no pictures.")
    store, random = collections.find(home(), name), np.random.default_rng(0)
    for start in range(0, bench.size, _BATCH):
        made = _composed(real, min(_BATCH, bench.size - start), random)
        paths = {random.bytes(16).hex(): f"{start + at:08}.jpg" for at in range(len(made))}
        rows = [
            images.FileRow(path, images.UPLOADS, path, f"tenth-{path[7]}", digest, 0, 0, 192, 128)
            for digest, path in paths.items()
        ]
        with store.session(write=True) as session:
            records.write(session, SUBJECTS.key, dict(zip(paths, made, strict=True)))
            images.put(session, rows)
    return crowd


def _best_for(texts: Sequence[str], tables: Tables) -> np.ndarray:
    """Every image's score for each text, in one pass. Exact searches would each read them all."""
    scorers = list(map(MatchScorer.of_words, texts))
    vectors, wholes = (
        np.array([it.vector for it in scorers]),
        np.array([it.whole for it in scorers]),
    )
    scores = []
    for some in np.array_split(tables.described, len(tables.described) // _BATCH + 1):
        rows = np.concatenate(tables.read(some))[:, :WIDTH].astype(np.float32)
        products = (rows @ vectors.T).reshape(len(some), 1 + REGIONS, -1)
        ranked = np.sort(products[:, 1:], axis=1).T
        best = [row[-it.best :].mean(axis=0) for it, row in zip(scorers, ranked, strict=True)]
        scores.append(np.transpose(best) + wholes * products[:, 0])
    return np.concatenate(scores).T


def subject_crowd(bench: Bench) -> None:
    """Words and pictures among --size descriptions, each composed of regions of real photos."""
    crowd, coco = _crowd(bench), _Coco(bench)
    first = seconds(lambda: crowd.search(words="a start"))
    report("the first search, which loads the model and the index", duration(first))
    paths, tenth = np.array([it.path for it in crowd.images()]), {"where": "category=tenth-3"}
    captions = bench.sample(list(coco.truth["captions"].values()), 20)
    for what, texts in ("names", bench.sample(list(coco.holds), 20)), ("captions", captions):
        report(f"new words: {what}", spread_of(timings(lambda it: crowd.search(words=it), texts)))
        scores, recalls = _best_for(texts, _tables(crowd.name)), []
        for among, options in (slice(None), {}), (slice(3, None, 10), tenth):
            right = paths[among][np.argsort(-scores[:, among])[:, :_TOP]]
            results = (crowd.search(words=it, rerank="", **options) for it in texts)
            found = ([hit.path for hit in it.hits] for it in results)
            recalls.append(np.mean(list(map(np.isin, right, found))))
        report(f"  recall of the best {_TOP}; in a tenth", "{:.3f}; {:.3f}".format(*recalls))
    _pictures_among(crowd, bench.sample(coco.images, bench.queries or 4), tenth)
    taken, memory = command("search", "--words", "a dog", "-c", crowd.name)
    report("`nearsight search --words` as a whole process", f"{duration(taken)}, {memory:.0f} MB")
    folder = collections.find(home(), crowd.name).folder
    sizes = (
        sum(it.stat().st_size for it in (folder / kind).rglob("*") if it.is_file()) / len(crowd)
        for kind in ("signatures", "derived")
    )
    report("bytes an image: its table; the index", "{:,.0f}; {:,.0f}".format(*sizes))


def _pictures_among(crowd: ns.Collection, photos: Sequence[ns.Image], tenth: dict) -> None:
    signatures = [ns.signature(it, "subject") for it in photos]
    report("a picture", spread_of(timings(partial(crowd.search, by="subject"), signatures)))

    def recall(query: ns.Signature, options: dict) -> float:
        search = partial(crowd.search, query, by="subject", rerank="", **options)
        return len({*search().hits} & {*search(exact=True).hits}) / _TOP

    recalls = (np.mean([recall(it, options) for it in signatures]) for options in ({}, tenth))
    report(f"  recall of the best {_TOP}; in a tenth", "{:.3f}; {:.3f}".format(*recalls))
