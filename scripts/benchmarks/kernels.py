"""Segmentation and the measures, beside their peers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, product

import igraph
import numpy as np
import ot
from PIL import Image
from scipy.io import loadmat
from scipy.spatial.distance import cdist, pdist
from skimage.segmentation import felzenszwalb

import nearsight as ns
from benchmarks.bench import Bench, duration, report, seconds, spread_of, timings
from nearsight.engine.batch import Batch
from nearsight.engine.threads import THREADS, spread

_TURNS = 3  # Nearsight and its peer take turns, and the best time of each counts.


def _accuracy(labels: np.ndarray, truths: list[np.ndarray]) -> float:
    """Achievable accuracy: each region takes the person's segment that it most overlaps."""
    shares = []
    for truth in truths:
        overlap = np.zeros((labels.max() + 1, int(truth.max()) + 1))
        np.add.at(overlap, (labels, truth), 1)
        shares.append(overlap.max(axis=1).sum() / labels.size)
    return float(np.mean(shares))


def segmentation(bench: Bench) -> None:
    """Regions beside Felzenszwalb's, on one core."""
    files = bench.files("bsds/images")
    photos = [np.array(Image.open(file)) for file in files]
    mats = (loadmat(bench.data / "bsds/ground_truth" / f"{file.stem}.mat") for file in files)
    truths = [[it["Segmentation"][0, 0] for it in mat["groundTruth"][0]] for mat in mats]
    methods = {"Nearsight": ns.segment}
    for scale, sigma, least in (50, 0.8, 300), (100, 0.8, 200), (100, 0.5, 250):
        methods[f"Felzenszwalb {scale}, {sigma}, {least}"] = lambda it, how=(scale, sigma, least): (
            felzenszwalb(it, *how)
        )
    ours = None
    for name, method in methods.items():
        method(photos[0])
        found = []
        taken = seconds(lambda method=method, found=found: found.extend(map(method, photos))) / len(
            photos
        )
        ours = ours or taken
        regions, accuracy = (
            np.mean([it.max() + 1 for it in found]),
            np.mean([*map(_accuracy, found, truths)]),
        )
        report(
            name,
            f"{duration(taken)} ({taken / ours:.1f}x), {regions:.0f} regions, ASA {accuracy:.3f}",
        )
    counts = spread(lambda file: len(ns.signature(file)), bench.files("corel1k"))
    report("corel1k regions: least, 1%, median, most", str(np.percentile(counts, [0, 1, 50, 100])))


def _igraph_tnm(a: ns.Signature, b: ns.Signature, settings: ns.Settings) -> float:
    weights = np.concatenate([a.weights, b.weights])
    points = np.column_stack([np.vstack([a.features, b.features]), weights * settings.size_weight])
    near = pdist(points, "sqeuclidean") <= settings.epsilon**2
    edges = np.column_stack(np.triu_indices(len(points), 1))[near]
    classes = igraph.Graph(len(points), edges.tolist()).maximal_cliques()
    sizes, members = np.fromiter(map(len, classes), int), np.fromiter(chain(*classes), int)
    starts = np.cumsum(sizes) - sizes
    mass, left = (np.add.reduceat(it, starts) for it in (weights[members], 1 * (members < len(a))))
    return 1 - mass @ (np.minimum(left, sizes - left) / np.maximum(left, sizes - left)) / mass.sum()


def _pot_emd(a: ns.Signature, b: ns.Signature, _: object = None) -> float:
    costs = cdist(a.features, b.features)
    return ot.emd2(
        a.weights, b.weights, costs, numItermax=10**7, check_marginals=False, center_dual=False
    )


def _resampled(signatures: list[ns.Signature], size: int) -> list[ns.Signature]:
    """Synthetic signatures of `size` regions, each drawn from those of several photos."""
    random, made = np.random.default_rng(0), []
    for _ in range(8 if size > 200 else 40):
        rows = np.vstack(
            [signatures[k].features for k in random.choice(len(signatures), size // 40 + 1, False)]
        )
        made.append(
            ns.Signature(
                rows[random.permutation(len(rows))[:size]], random.random(len(rows))[:size]
            )
        )
    return made


def _pair_figures(signatures: list[ns.Signature], measure: str, peer: Callable[..., float]) -> str:
    """Each signature of the first half against each of the second."""
    settings, half = ns.Settings(measure).resolved(), len(signatures) // 2
    batch, others = Batch.of(signatures, settings), np.arange(half, len(signatures))
    every = list(product(signatures[:half], signatures[half:]))
    options = {"epsilon": settings.epsilon, "size_weight": settings.size_weight}
    batched, single, peers = [], [], []
    for _ in range(_TURNS):
        batched.append(timings(lambda k: batch.distances(batch[k], others), range(half)).sum())
        single.append(timings(lambda pair: ns.distance(*pair, measure, **options), every))
        peers.append(timings(lambda pair: peer(*pair, settings), every).mean())
    ours, theirs, alone = min(batched) / len(every), min(peers), np.min(single, axis=0)
    gap = max(abs(ns.distance(*it, measure, **options) - peer(*it, settings)) for it in every)
    return (
        f"{duration(ours)} against {duration(theirs)}: {theirs / ours:.1f}x; "
        f"by ns.distance {theirs / alone.mean():.1f}x, {spread_of(alone)}"
    ) + ("" if measure == "irm" else f"; differing by {gap:.0e}")


def pairs(bench: Bench) -> None:
    """One pair on one core, beside igraph (tNM) and POT (EMD and IRM)."""
    sets = {
        name: spread(ns.signature, bench.sample(bench.files(name), 40))
        for name in ("corel1k", "scenes", "leaves")
    }
    sets |= {f"{size} regions": _resampled(sets["corel1k"], size) for size in (25, 1024)}
    for name, signatures in sets.items():
        for measure, peer in ("tnm", _igraph_tnm), ("emd", _pot_emd), ("irm", _pot_emd):
            report(f"{measure}, {name}", _pair_figures(signatures, measure, peer))


def top(bench: Bench) -> None:
    """The exact top 20 of corel1k on all cores; EMD beside a loop over POT."""
    photos = bench.collection("corel1k")
    images = photos.images()
    for probes in "perceptual", "paper":
        for measure in "tnm", "emd", "irm":
            options = {"measure": measure, "probes": probes}
            times = timings(
                lambda it, options=options: photos.search(it, **options), bench.sample(images, 100)
            )
            report(f"{measure}, {probes}", spread_of(times))
    signatures, queries = (
        spread(lambda image: ns.signature(image.file), images),
        bench.sample(list(range(len(images))), 20),
    )
    found, right = {}, {}

    def ours(k: int) -> None:
        found[k] = [hit.path for hit in photos.search(images[k], measure="emd").hits]

    def theirs(k: int) -> None:
        with ThreadPoolExecutor(THREADS) as pool:
            distances = list(pool.map(lambda other: _pot_emd(signatures[k], other), signatures))
        right[k] = [images[place].path for place in np.argsort(distances)[:20]]

    mine, peers = (timings(it, queries).mean() for it in (ours, theirs))
    same = sum(found[k] == right[k] for k in queries)
    report(
        "emd beside POT",
        f"{duration(mine)} against {duration(peers)}: {peers / mine:.0f}x; "
        f"the same 20 for {same} of {len(queries)}",
    )
