"""The library changes no setting of the program that uses it."""

import pytest

from photos import write_photos
from programs import run_python

# Some dependencies set a variable or a filter as they are imported, so that is done first.
STATE = """
import logging, os, random, signal, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import faiss, numba, numpy as np, pandas, scipy.stats, skimage.feature, sklearn.manifold
from threadpoolctl import threadpool_info

faiss.omp_set_num_threads(3)
readings = {
    "environment": lambda: dict(os.environ),
    "warning filters": lambda: list(warnings.filters),
    "logging": lambda: (logging.root.level, logging.root.handlers[:], logging.root.manager.disable),
    "FAISS's threads": faiss.omp_get_max_threads,
    "other threads": lambda: {
        it["filepath"]: it["num_threads"] for it in threadpool_info() if "cv" not in it["filepath"]
    },
    "NumPy": lambda: (np.geterr(), np.get_printoptions(), np.random.get_state()[1].tolist()),
    "random": random.getstate,
    "Python": lambda: (sys.getrecursionlimit(), sys.path[:], signal.getsignal(signal.SIGINT)),
}
"""
MODEL_STATE = """
from huggingface_hub.utils import are_progress_bars_disabled

readings["progress bars"] = are_progress_bars_disabled
"""
CALLS = """
before = {name: read() for name, read in readings.items()}
import nearsight as ns
photos, probes = ns.Collection.create("photos"), os.environ["PROBES"]
photos.index(os.environ["PHOTOS"])
first = photos.images()[0]
for options in {"probes": probes, "shortlist": 3}, {"diffuse": True}, {"measure": "pmhd"}:
    photos.search(first.file, **options)
ns.signature(first.file, probes)
photos.evaluate(), photos.duplicates(), photos.layout(), ns.device()
for name, read in readings.items():
    if read() != before[name]:
        print(name, "was", before[name], "and is", read())
"""


@pytest.mark.parametrize("probes", ["perceptual", "semantic"])
def test_nothing_is_changed_or_printed(probes, tmp_path, request):
    if probes == "semantic":
        request.getfixturevalue("pretrained_models")
    write_photos(tmp_path, {"cats": 3, "dogs": 3})
    code = STATE + MODEL_STATE * (probes == "semantic") + "os.dup2(1, 2)" + CALLS
    assert run_python(code, PHOTOS=tmp_path, PROBES=probes) == ""
