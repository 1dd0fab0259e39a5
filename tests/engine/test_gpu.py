"""The GPU's trial and the way back to the CPU, with stand-ins that really abort."""

import subprocess
import sys

import numpy as np
import pytest

import nearsight as ns
from nearsight.engine import devices
from nearsight.engine.gpu import Gpu
from programs import needs_fork, needs_model, needs_oracles, run_python

SEARCHES = """
import os, numpy as np, nearsight as ns
from nearsight.engine import devices, gpu
from nearsight.engine.shortlist import faiss_index

points = np.random.default_rng(0).normal(size=(600, 16))

def index(flat_up_to=600, by_angle=False):
    faiss_index.FLAT_UP_TO = flat_up_to
    made = faiss_index.SketchIndex.trained(points, 600, by_angle)
    made.add(np.arange(600), points)
    return made

def search(made):
    assert made.search(points[:3], 5)[:, 0].tolist() == [0, 1, 2]
    assert devices.nearest(points[:3], points, 1)[1].ravel().tolist() == [0, 1, 2]
"""
SAY_DEVICE = "\nprint(ns.device().name, ns.device().reason)"


@pytest.fixture
def with_card(tmp_path):
    """Run a program. Returns what it prints, and what it did on the card outside the trial."""

    def run(code, library="faiss", **variables):
        log = tmp_path / "log"
        log.touch()
        (tmp_path / "sitecustomize.py").write_text(
            "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
            f"import cards; cards.fit_{library}()"
        )
        code = f"import os; print(os.getpid(), flush=True)\n{code}"
        pid, _, printed = run_python(code, tmp_path, CARD_LOG=log, **variables).partition("\n")
        lines = map(str.split, log.read_text().splitlines())
        return printed.strip(), [step for by, step in lines if by == pid]

    pytest.importorskip("resource")
    return run


def test_every_kind_of_index_gives_on_the_gpu_what_it_gives_on_the_cpu(with_card):
    code = """
for made in index(), index(100), index(100, True):
    os.environ["NEARSIGHT_DEVICE"] = "CPU"
    right = made.search(points[:50], 40)
    os.environ["NEARSIGHT_DEVICE"] = "auto"
    assert (made.search(points[:50], 40) == right).all() and (made.search(points[:1], 1) == 0)
"""
    printed, steps = with_card(SEARCHES + code + SAY_DEVICE)
    assert printed.startswith("GPU")
    assert (steps.count("copy"), steps.count("search"), steps.count("free")) == (3, 6, 4)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        *((step, f"CUDA error in {step}") for step in ("count", "knn", "search", "free")),
        ("wrong", "wrong neighbours"),
        ("absent", "FAISS sees no GPU"),
        ("hang", "no answer in 1 seconds"),
    ],
)
def test_a_card_that_fails_its_trial_is_never_touched(with_card, fault, reason):
    limit = "gpu.TRIAL_SECONDS = 1\n" * (fault == "hang")
    printed, steps = with_card(SEARCHES + limit + "search(index())" + SAY_DEVICE, FAULT=fault)
    assert printed.startswith("CPU")
    assert reason in printed
    assert steps == []


def test_doctor_outlives_a_card_that_aborts(with_card):
    printed, _ = with_card("from nearsight.cli import app; app(['doctor'])", FAULT="count")
    assert "CUDA error in count" in " ".join(printed.split())


def test_a_gpu_that_runs_out_of_memory_hands_over_to_the_cpu(with_card):
    code = """
import logging, sys
logging.basicConfig(stream=sys.stdout)
search(made := index())
os.environ["FULL"] = "1"
search(made)
del os.environ["FULL"]
search(made)
"""
    printed, steps = with_card(SEARCHES + code + SAY_DEVICE)
    assert printed.count("Moving FAISS to the CPU") == 1
    assert printed.endswith("CPU the GPU failed (cudaMalloc error out of memory)")
    assert steps.count("search") == 1


def test_indexes_are_freed_in_turn_with_other_threads_searches(with_card):
    code = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as threads:
    list(threads.map(lambda _: search(index()), range(20)))
print(open(os.environ["CARD_LOG"]).read().count(f"{os.getpid()} free"))
"""
    assert with_card(SEARCHES + code)[0] == "20"


@needs_fork
def test_a_forked_child_neither_uses_nor_frees_what_is_on_the_gpu(with_card):
    code = """
search(dropped := index()), search(kept := index())
if os.fork():
    assert os.wait()[1] == 0
else:
    search(dropped)
    del dropped
"""
    printed, _ = with_card(SEARCHES + code + SAY_DEVICE)
    child, parent = printed.splitlines()
    assert (child, parent[:3]) == ("CPU a forked process cannot use the GPU", "GPU")


@needs_fork
def test_a_fork_from_before_the_import_is_noticed(with_card):
    code = "import faiss; faiss.get_num_gpus()\nif os.fork(): os._exit(os.wait()[1] != 0)"
    assert "forked" in with_card(code + SEARCHES + "search(index())" + SAY_DEVICE)[0]


def test_no_trial_runs_for_a_cpu_build_or_when_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.delenv("NEARSIGHT_DEVICE", raising=False)
    assert "no GPU support" in Gpu("FAISS", lambda: False, bool).obstacle()
    monkeypatch.setenv("NEARSIGHT_DEVICE", "cpu")
    assert Gpu("FAISS", lambda: True, bool).obstacle() == "NEARSIGHT_DEVICE is cpu"


def test_an_unknown_device_is_refused(monkeypatch):
    monkeypatch.setenv("NEARSIGHT_DEVICE", "tpu")
    for call in ns.device, lambda: devices.nearest(np.eye(3), np.eye(3), 1):
        with pytest.raises(ns.NearsightError, match='NEARSIGHT_DEVICE is "tpu"; set it to auto'):
            call()


MODEL = """
import numpy as np
from nearsight.engine.models.dinov2 import tokens
picture = np.arange(243, dtype=np.uint8).reshape(9, 9, 3)
found = [tokens(picture), tokens(picture)]
os.environ["FULL"] = "1"
assert np.allclose(found, tokens(picture), atol=1e-3)
"""


@needs_model
@needs_oracles
@pytest.mark.skipif(sys.version_info >= (3, 15), reason="ONNX Runtime has no wheel")
@pytest.mark.parametrize(("fault", "runs"), [("", 2), ("forward", 0), ("absent", 0)])
def test_the_model_uses_the_gpu_only_after_its_trial_and_until_it_is_full(
    with_card, tmp_path, fault, runs
):
    (tmp_path / "onnxruntime_gpu-1.dist-info").mkdir()
    assert with_card(MODEL, "onnxruntime", FAULT=fault)[1] == ["forward"] * runs
