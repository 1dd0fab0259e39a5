"""Choose the perceptual probes and their scales on labelled folders. It needs PyTorch.

Each step draws six images from each of ten categories, and climbs a smooth version of their mAP
under soft tNM. It prints the table for `engine/probes/perceptual.py`.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

import nearsight as ns
from nearsight.engine.pipeline import base_recipe, cut
from nearsight.engine.probes.perceptual import candidates
from nearsight.engine.threads import spread

CATEGORIES, EACH, REGIONS, EPSILON = 10, 6, 32, 0.566
# Steps, learning rate, pressure towards few probes, and how many are kept afterwards.
ROUNDS = [(500, 0.03, 0.001, 70), (500, 0.02, 0.002, 31), (700, 0.012, 0.0, 31)]
# Probes of the whole picture would make every region of it alike, and tolerance classes empty.
WHOLE_PENALTY = 0.1


def describe(file: Path) -> tuple[dict[str, np.ndarray], np.ndarray]:
    parts = cut(ns.read_picture(file).rgb, base_recipe())
    return candidates(parts), np.cumsum(parts.areas**0.6) / np.sum(parts.areas**0.6)


def soft_distances(points: torch.Tensor) -> torch.Tensor:
    """Between images given as (images, REGIONS, probes) samples of their regions."""
    count, rows = len(points), points.flatten(0, 1)
    squares = (rows * rows).sum(1)
    closeness = 1 / (1 + (squares[:, None] + squares - 2 * rows @ rows.T) / (2 * EPSILON**2))
    nearby = closeness.square().square().reshape(count, REGIONS, count, REGIONS).mean(3)
    # A sample overstates how much of its own image lies around a region.
    own = nearby[range(count), :, range(count)][..., None] - 0.6 / REGIONS
    ratios = (torch.minimum(nearby, own) / torch.maximum(nearby, own)).sqrt().mean(1)
    return -((ratios + ratios.T) / 2).log()


def smooth_map(distances: torch.Tensor) -> torch.Tensor:
    labels, others = torch.arange(len(distances)) // EACH, ~torch.eye(len(distances)).bool()
    relevant, scaled = (labels[:, None] == labels) & others, distances / distances.mean()
    ahead = torch.sigmoid((scaled[..., None] - scaled[:, None]) / 0.05) * others * others[:, None]
    return ((1 + (ahead * relevant[:, None]).sum(2)) / (1 + ahead.sum(2)))[relevant].mean()


def main() -> None:
    parser = argparse.ArgumentParser("tune", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="name one twice to weigh it double")
    folders, random = parser.parse_args().folders, np.random.default_rng(0)
    torch.set_num_threads(1)
    found = {
        folder: [spread(describe, sorted(it.iterdir())) for it in sorted(folder.iterdir())]
        for folder in dict.fromkeys(folders)
    }
    everything = [values for groups in found.values() for group in groups for values, _ in group]
    names = np.array(list(everything[0]))
    spreads = np.array([np.concatenate([it[name] for it in everything]).std() for name in names])
    whole, near = np.char.startswith(names, "whole-"), np.char.startswith(names, "near-")
    kept, start = np.arange(len(names)), np.where(whole, 0.3, np.where(near, 0.6, 1))
    logs = torch.tensor(np.log(start), dtype=torch.float32)

    def draw(groups: list) -> torch.Tensor:
        samples = []
        for category in random.choice(len(groups), min(CATEGORIES, len(groups)), replace=False):
            for image in random.choice(len(groups[category]), EACH, replace=False):
                values, shares = groups[category][image]
                rows = np.searchsorted(
                    shares, (np.arange(REGIONS) + 0.999 * random.random()) / REGIONS
                )
                samples.append(np.column_stack([values[name] for name in names[kept]])[rows])
        points = np.array(samples) / spreads[kept]
        return torch.tensor(points - points.mean(axis=(0, 1)), dtype=torch.float32)

    for steps, rate, sparsity, keep in ROUNDS:
        optimiser, history = torch.optim.Adam([logs.requires_grad_()], rate), []
        for step in range(steps):
            optimiser.zero_grad()
            weights = logs.exp() / logs.exp().norm()
            score = smooth_map(soft_distances(draw(found[folders[step % len(folders)]]) * weights))
            (
                sparsity * weights.sum()
                + WHOLE_PENALTY * weights[whole[kept]].square().sum()
                - score
            ).backward()
            optimiser.step()
            history.append(weights.detach().log())
        logs = torch.stack(history[steps * 3 // 5 :]).mean(0)
        best = logs.argsort(descending=True)[:keep]
        kept, logs = kept[best.numpy()], logs[best].clone()
    for name, scale in zip(names[kept], spreads[kept] / logs.exp().numpy(), strict=True):
        print(f'    "{name}": {scale:.3g},')


if __name__ == "__main__":
    main()
