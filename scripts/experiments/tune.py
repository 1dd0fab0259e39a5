"""Fit the scales of the perceptual probes on many kinds of picture. It needs PyTorch.

Each step draws a few images from a few categories of one set, and climbs a smooth version of their
mAP under soft tNM. It prints the table for `engine/probes/perceptual.py`.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

import nearsight as ns
from benchmarks.varied import COPIES, SETS, SOURCES
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import base_recipe, cut
from nearsight.engine.probes.perceptual import candidates
from nearsight.engine.ranking import WholeScorer, rank, score
from nearsight.engine.threads import spread

Scales = dict[str, float]

IMAGES, CATEGORIES, REGIONS, EPSILON, STEPS = 40, 10, 24, 0.566, 900
TURNS = [*SETS, "corel1k"]
# Scales that were fitted on corel1k and caltech20 alone. The result lies half way between these
# and the fit on all sets, which alone costs scenes 0.02 of mAP and finds too few half-size copies.
UPRIGHT = {
    "lightness": 96.9,
    "redness": 1.41,
    "yellowness": 1.99,
    "chroma": 8.56,
    "height": 0.62,
    "off-centre": 0.462,
    "contrast-1": 3.7,
    "contrast-2": 3.57,
    "colour-contrast-1": 2.82,
    "upright-1": 9.85,
    "square-1": 1.62,
    "vertical-1": 0.76,
    "straight-1": 0.414,
    "near-dark-spots-1": 0.529,
    "near-grain-1": 1.16,
    "near-light-spots-2": 0.957,
    "near-spread": 2.52,
    "near-square-1": 0.32,
    "near-upright-1": 2.62,
    "near-upright-8": 3.11,
    "near-vertical-1": 0.329,
    "near-vertical-8": 4.67,
    "near-yellowness": 2.12,
    "whole-contrast-8": 3.3,
    "whole-ring-1": 1.42,
    "whole-ring-2": 0.659,
    "whole-ring-4": 2.43,
    "whole-ring-8": 2.5,
    "whole-skew-1": 0.172,
    "whole-skew-2": 0.785,
    "whole-skew-4": 1.29,
}
LENGTH = 1.08  # Of the weights in the end. Less makes tNM slower, and it finds fewer copies.
# Probes of the whole picture would make every region of it alike, and tolerance classes empty.
WHOLE_PENALTY = 0.1
# On how far a probe moves in a smaller or a compressed copy, which must still find its original.
COPY_PENALTY, COPIED = 1.5, 200
QUERIES = 200


class Described(NamedTuple):
    values: dict[str, np.ndarray]
    areas: np.ndarray

    def features(self, scales: Scales) -> np.ndarray:
        return np.column_stack([self.values[name] / scale for name, scale in scales.items()])

    def sample(self, scales: Scales, offset: float) -> np.ndarray:
        """REGIONS of its regions, the larger ones more often."""
        shares = np.cumsum(self.areas**0.6)
        places = (np.arange(REGIONS) + offset) / REGIONS * shares[-1]
        return self.features(scales)[np.searchsorted(shares, places)]


class Labelled(NamedTuple):
    labels: np.ndarray
    images: list[Described]


def describe(picture: Image.Image | bytes) -> Described:
    parts = cut(ns.read_picture(picture).rgb, base_recipe())
    return Described(candidates(parts), parts.areas)


def load(pictures: Iterable[tuple[str, Image.Image]]) -> Labelled:
    labels, images = zip(*pictures, strict=True)
    return Labelled(np.unique(labels, return_inverse=True)[1], spread(describe, images))


def shifts(pairs: list[tuple[Described, Described]]) -> dict[str, float]:
    """The mean square of how far each probe's mean moves from a picture to its copy."""

    def moved(name: str, pair: tuple[Described, Described]) -> float:
        return np.subtract(*(np.average(it.values[name], weights=it.areas) for it in pair))

    return {name: np.mean([moved(name, it) ** 2 for it in pairs]) for name in pairs[0][0].values}


def soft_distances(points: torch.Tensor) -> torch.Tensor:
    """Between images given as (images, REGIONS, probes) samples of their regions."""
    count, rows = len(points), points.flatten(0, 1) / (2**0.5 * EPSILON)
    squares, ones = rows.square().sum(1, keepdim=True), torch.ones(len(rows), 1)
    apart = torch.hstack([-2 * rows, squares + 1, ones]) @ torch.hstack([rows, ones, squares]).T
    nearby = apart.pow(-2).square().reshape(count, REGIONS, count, REGIONS).mean(3)
    # A sample overstates how much of its own image lies around a region.
    own = nearby[range(count), :, range(count)][..., None] - 0.6 / REGIONS
    ratios = (torch.minimum(nearby, own) / torch.maximum(nearby, own)).sqrt().mean(1)
    return -((ratios + ratios.T) / 2).log()


def smooth_map(distances: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    others = ~torch.eye(len(distances)).bool()
    relevant, scaled = (labels[:, None] == labels) & others, distances / distances.mean()
    ahead = torch.sigmoid((scaled[..., None] - scaled[:, None]) / 0.05) * others * others[:, None]
    return ((1 + (ahead * relevant[:, None]).sum(2)) / (1 + ahead.sum(2)))[relevant].mean()


def draw(
    found: Labelled, spreads: Scales, random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """Samples of some images' regions, and their labels."""
    categories = random.permutation(found.labels.max() + 1)[:CATEGORIES]
    groups = (random.permutation(np.flatnonzero(found.labels == it)) for it in categories)
    chosen = np.concatenate([group[: IMAGES // len(categories)] for group in groups])
    points = np.array([found.images[at].sample(spreads, 0.999 * random.random()) for at in chosen])
    centred = torch.tensor(points - points.mean(axis=(0, 1)), dtype=torch.float32)
    return centred, torch.tensor(found.labels[chosen])


def fit(turns: list[Labelled], moves: Scales) -> Scales:
    """Scales that keep the regions' total variance fixed."""
    names = list(UPRIGHT)
    everything = [image for found in turns for image in found.images[::5]]
    spreads = {name: np.concatenate([it.values[name] for it in everything]).std() for name in names}
    whole, near = (np.char.startswith(names, it) for it in ("whole-", "near-"))
    shifted = np.array([moves[name] / spreads[name] ** 2 for name in names])
    penalties = torch.tensor(WHOLE_PENALTY * whole + COPY_PENALTY * shifted)
    logs = torch.tensor(np.log(np.select([whole, near], [0.3, 0.6], 1)), dtype=torch.float32)
    optimiser, history = torch.optim.Adam([logs.requires_grad_()], 0.025), []
    random = np.random.default_rng(0)
    for step in range(STEPS):
        optimiser.zero_grad()
        weights = logs.exp() / logs.exp().norm()
        points, labels = draw(turns[step % len(turns)], spreads, random)
        # The logarithm makes a tenth more count the same on a hard set as on an easy one.
        gain = smooth_map(soft_distances(points * weights), labels).log() / 2
        ((penalties * weights.square()).sum() - gain).backward()
        optimiser.step()
        history.append(weights.detach().log())
    weights = torch.stack(history[STEPS // 3 :]).mean(0).exp().numpy()
    upright = [spreads[name] / UPRIGHT[name] for name in names]
    weights = np.hypot(weights / np.linalg.norm(weights), upright)
    weights *= LENGTH / np.linalg.norm(weights)
    return {name: float(spreads[name] / it) for name, it in zip(names, weights, strict=True)}


def mean_precision(found: Labelled, scales: Scales, settings: ns.Settings) -> float:
    """The mAP of up to QUERIES evenly spread images."""
    signatures = [ns.Signature(it.features(scales), it.areas) for it in found.images]
    settings, everyone = settings.resolved(), np.arange(len(signatures))
    batch, ties = Batch.of(signatures, settings), np.random.default_rng(0).permutation(everyone)

    def precision(query: int) -> float:
        scorer = WholeScorer(Batch.of([signatures[query]], settings))
        [distances], _, [gaps] = score([scorer], batch, everyone)
        order = rank(distances, gaps, ties)
        places = np.flatnonzero(found.labels[order[order != query]] == found.labels[query]) + 1
        return np.mean(np.arange(1, len(places) + 1) / places)

    queries = np.unique(np.linspace(0, len(everyone) - 1, QUERIES).astype(int))
    return float(np.mean(spread(precision, queries)))


def leave_out(sets: dict[str, Labelled], moves: Scales) -> None:
    """Print each set's mAP under scales that were fitted without its photos."""
    for source in (name for name in sets if name not in SOURCES):
        left = [name for name in sets if SOURCES.get(name, name) == source]
        scales = fit([sets[name] for name in TURNS if name not in left], moves)
        for name in left:
            print(f"{name:<10} {mean_precision(sets[name], scales, ns.Settings()):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("tune", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of image sets")
    parser.add_argument(
        "--leave-out", action="store_true", help="score each set, fitted without it"
    )
    asked = parser.parse_args()
    torch.set_num_threads(1)
    sets = {name: load(pictures(asked.data)) for name, pictures in SETS.items()}
    originals = [picture for _, picture in SETS["corel1k"](asked.data)]
    originals = originals[:: len(originals) // COPIED]
    moves = shifts([(describe(it), describe(to(it))) for it in originals for to in COPIES.values()])
    if asked.leave_out:
        leave_out(sets, moves)
    else:
        scales = fit([sets[name] for name in TURNS], moves)
        print(*(f'    "{name}": {scale:.3g},' for name, scale in scales.items()), sep="\n")


if __name__ == "__main__":
    main()
