"""Only the pinned weights are ever used, wherever they come from."""

import socket

import numpy as np
import pytest

import nearsight as ns
from nearsight.engine.models import dinov2
from photos import photo
from programs import needs_model, run_python

pytestmark = needs_model


@pytest.fixture
def file(tmp_path, monkeypatch):
    """Where NEARSIGHT_MODEL leads."""
    dinov2.tokens(photo(0))  # The right model is in memory, and must not hide the wrong one.
    monkeypatch.setenv("NEARSIGHT_MODEL", str(tmp_path))
    return tmp_path / "model.safetensors"


def refusal():
    with pytest.raises(ns.NearsightError, match="Set NEARSIGHT_MODEL to a folder") as caught:
        ns.signature(photo(0), "semantic")
    return str(caught.value)


def test_a_copy_that_transformers_saved_gives_the_same_whatever_its_config_says(file, monkeypatch):
    dinov2._load(None).save_pretrained(file.parent)
    file.with_name("config.json").write_text('{"model_type": "dinov2", "hidden_act": "relu"}')
    found = dinov2.tokens(photo(0))
    monkeypatch.delenv("NEARSIGHT_MODEL")
    assert (found == dinov2.tokens(photo(0))).all()


def test_weights_that_differ_in_one_number_are_refused(file):
    from safetensors.numpy import save_file

    tensors = dinov2.WEIGHTS.read(None)
    tensors["layernorm.bias"] = tensors["layernorm.bias"] + np.eye(384, dtype="f4")[0]
    save_file(tensors, file)
    assert "does not hold the weights of facebook/dinov2-small" in refusal()


def test_weights_of_a_type_that_numpy_lacks_are_refused(file):
    import torch
    from safetensors.torch import save_file

    save_file({"weight": torch.ones(3, dtype=torch.bfloat16)}, file)
    assert "does not hold the weights" in refusal()


def test_a_missing_or_cut_off_file_is_named(file):
    assert f"{file} cannot be read" in refusal()
    whole = dinov2.WEIGHTS._downloaded().read_bytes()
    for content in b"", b"version https://git-lfs.github.com/spec/v1\n", whole[:1_000_000]:
        file.write_bytes(content)
        assert f"{file} is cut off or damaged" in refusal()


READ = """
from nearsight import NearsightError
from nearsight.engine.models.dinov2 import WEIGHTS
try:
    print(len(WEIGHTS.read(None)), "tensors")
except NearsightError as error:
    print(error)
"""


def test_the_hub_is_asked_only_for_weights_that_are_not_here_yet(tmp_path):
    dinov2.WEIGHTS.read(None)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert run_python(READ, HF_ENDPOINT=hub) == "223 tensors\n"
    assert "cannot be downloaded" in run_python(READ, HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path)


def test_a_cut_off_download_is_named(tmp_path):
    snapshot = tmp_path / "models--facebook--dinov2-small/snapshots" / dinov2.WEIGHTS.revision
    snapshot.mkdir(parents=True)
    (snapshot / "model.safetensors").write_bytes(b"cut")
    assert f"damaged. Delete {snapshot}" in run_python(READ, HF_HUB_CACHE=tmp_path)
