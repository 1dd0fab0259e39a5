"""Paper 2, §5: each of 100 leaves against the other 99 and 100 Berkeley photos."""

import os
import tempfile

import numpy as np
from matplotlib.figure import Figure

import nearsight as ns
from experiments.plots import draw_curves, options, save
from nearsight.cli.output import print_table, progress_bar

EPSILONS = [0.01, 0.05, 0.1]

asked = options("paper2", __doc__, "a folder that holds leaves and bsds/images")
leaves, others = (sorted((asked.data / it).glob("*.jpg"))[:100] for it in ("leaves", "bsds/images"))
with tempfile.TemporaryDirectory() as os.environ["NEARSIGHT_HOME"], progress_bar() as progress:
    photos = ns.Collection.create("paper 2")
    photos.index(*leaves, *others, progress=progress)
    photos.set_category([file.name for file in leaves], "leaves")  # The rest are distractors.
    evaluation = photos.evaluate(
        measure=["tile-nm", "tile-hausdorff", "hausdorff", "pmhd"],
        epsilon=EPSILONS,
        colours=[10, 30],
        queries=asked.queries,
        progress=progress,
    )

print_table(
    ["Leaves before the first miss", "Least", "25%", "Median", "75%", "Most", "mAP", "Exact"],
    (
        [
            scores.settings.label,
            *np.percentile(
                [it.hits_before_miss for it in scores.queries], range(0, 101, 25), method="nearest"
            ),
            f"{scores.map:.3f}",
            f"{np.mean([it.exact for it in scores.queries]):.0%}",
        ]
        for scores in evaluation.results
    ),
)

figure = Figure((10, 3), layout="constrained")
panels = {"NM": ["tile-nm"], "Hausdorff": ["tile-hausdorff", "hausdorff"], "PMHD": ["pmhd"]}
for axes, (title, measures) in zip(figure.subplots(1, 3), panels.items(), strict=True):
    curves = {
        it.settings.label.replace(", norm-g,pal", "").replace(", 10 px", ""): it.curve
        for it in evaluation.results
        if it.settings.measure in measures
    }
    draw_curves(axes, title, curves)
    axes.legend(frameon=False, loc="lower left")
save(figure, asked.out / "paper2-average.svg")

figure = Figure((5, 3), layout="constrained")
axes = figure.add_subplot(xlabel="ε", ylabel="Mean NM")
for label, seconds in {
    "Leaf and leaf": leaves[50::5],
    "Leaf and Berkeley photo": others[::10],
}.items():
    pairs = zip(leaves[:50:5], seconds, strict=False)
    mean = np.mean(
        [ns.explain(*it, measure="tile-nm").curve([0, *EPSILONS]) for it in pairs], axis=0
    )
    axes.plot(mean[:, 0], mean[:, 1], "o-", label=label)
    print(label, "at each ε:", mean[:, 1].round(3))
axes.legend(frameon=False)
save(figure, asked.out / "paper2-epsilon.svg")
