"""Paper 1, §8: tNM, EMD and IRM on the paper's probes, with every image as a query."""

import os
import tempfile

from matplotlib.figure import Figure

import nearsight as ns
from experiments.plots import draw_curves, options, save
from nearsight.cli.output import print_table, progress_bar

asked = options("paper1", __doc__, "a folder with one sub-folder of pictures for each category")
with tempfile.TemporaryDirectory() as os.environ["NEARSIGHT_HOME"], progress_bar() as progress:
    photos = ns.Collection.create("paper 1")
    photos.index(asked.data, progress=progress)
    evaluation = photos.evaluate(
        measure=["tnm", "emd", "irm"], probes="paper", queries=asked.queries, progress=progress
    )

results = {scores.settings.method.title: scores for scores in evaluation.results}
categories = list(evaluation.results[0].categories)
rows = [
    [name, *(f"{it.categories[name].map:.3f}" for it in results.values())] for name in categories
]
print_table(["mAP", *results], [*rows, ["all", *(f"{it.map:.3f}" for it in results.values())]])
for other in "EMD", "IRM":
    found = evaluation.difference(results["tNM"], results[other])
    print(
        f"{found.better.method.title} leads {found.other.method.title} by {found.gain:.3f} "
        f"({found.interval[0]:.3f} to {found.interval[1]:.3f}, p = {found.p_value:.2g})"
    )

for kind, curve_of in {"best": lambda it: it.best.curve, "average": lambda it: it.curve}.items():
    lines = -(-len(categories) // 5)
    figure = Figure((10, 2.1 * lines + 0.3), layout="constrained")
    for place, name in enumerate(categories, start=1):
        curves = {title: curve_of(scores.categories[name]) for title, scores in results.items()}
        draw_curves(figure.add_subplot(lines, 5, place), name, curves)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    save(figure, asked.out / f"paper1-{kind}.svg")
