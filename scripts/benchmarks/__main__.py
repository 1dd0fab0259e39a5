"""Measure Nearsight's speed beside its peers, and the quality of its results."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import (
    duplicates,
    filters,
    interfaces,
    kernels,
    limits,
    models,
    objects,
    pages,
    reranking,
    retrieval,
    scale,
    subject,
)
from benchmarks.bench import Bench

USUAL = [
    *[kernels.segmentation, kernels.pairs, kernels.top, limits.limits, interfaces.indexing],
    *[interfaces.commands, interfaces.sizes, interfaces.features, interfaces.evaluation],
    *[
        retrieval.quality,
        retrieval.shortlists,
        retrieval.copies,
        retrieval.boxes,
        retrieval.feedback,
        retrieval.kinds,
        reranking.less,
    ],
    *[duplicates.duplicates, duplicates.look_alikes, duplicates.related, duplicates.unplanted],
    *[objects.objects, objects.verification, objects.object_cost],
]
ON_REQUEST = [
    pages.browser,
    retrieval.semantic,
    retrieval.families,
    scale.pictures,
    scale.signatures,
    filters.filters,
    objects.object_crowd,
    *[reranking.reranked_subjects, reranking.reranked_crowd, reranking.reranking_time],
    *[subject.subject, subject.words, subject.subject_boxes, subject.subject_crowd],
    *[models.models, models.unrounded],
]
SECTIONS = {section.__name__: section for section in [*USUAL, *ON_REQUEST]}

parser = argparse.ArgumentParser(
    "benchmark",
    description=__doc__,
    epilog="sections:\n" + "\n".join(f"  {name:<14} {it.__doc__}" for name, it in SECTIONS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("data", type=Path, help="holds the sets that docs/performance.md lists")
parser.add_argument("sections", nargs="*", help=f"by default, all but the last {len(ON_REQUEST)}")
parser.add_argument("--queries", type=int, help="use this many queries for quality, and not all")
parser.add_argument("--size", type=int, default=10_000, help="of a synthetic collection")
parser.add_argument("--keep", type=Path, help="keep collections in this folder for the next run")
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")

with tempfile.TemporaryDirectory() as temporary:
    scratch = (options.keep or Path(temporary)).resolve()
    os.environ["NEARSIGHT_HOME"] = str(scratch / "home")
    for section in map(SECTIONS.__getitem__, options.sections) if options.sections else USUAL:
        print(f"{section.__name__}: {section.__doc__}", flush=True)
        section(Bench(options.data.resolve(), scratch, options.queries, options.size))
