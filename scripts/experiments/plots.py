"""What both experiments share: their options, and how their figures look."""

import argparse
from pathlib import Path

import matplotlib

import nearsight as ns

matplotlib.use("svg")
matplotlib.rcParams |= {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "nearsight"}
matplotlib.rcParams |= {"axes.spines.top": False, "axes.spines.right": False}
matplotlib.rcParams["text.parse_math"] = False  # Category names are plain text.


def options(name: str, description: str, data: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(name, description=description)
    parser.add_argument("data", type=Path, help=data)
    parser.add_argument("--out", type=Path, default=Path(), help="where the plots and tables go")
    parser.add_argument("--queries", type=int, help="use this many queries, and not all")
    parsed = parser.parse_args()
    parsed.out.mkdir(parents=True, exist_ok=True)
    return parsed


def draw_curves(axes, title: str, curves: dict) -> None:
    for label, curve in curves.items():
        axes.plot(ns.RECALL_LEVELS, curve, label=label, linewidth=1.3)
    axes.set(title=title, xlim=(0, 1), ylim=(0, 1.03), xlabel="Recall", ylabel="Precision")
    axes.label_outer()


def save(figure, file: Path) -> None:
    figure.savefig(file, metadata={"Date": None, "Creator": None})
    print(f"Wrote {file}")
