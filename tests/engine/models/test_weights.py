"""Only the pinned weights are ever used, wherever they come from."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import nearsight as ns
from hub import CONTENT, SMALL, TENSOR, hub  # noqa: F401
from nearsight.engine.models import dinov2, siglip2
from photos import photo
from programs import needs_model

# ruff: noqa: F811


@pytest.fixture
def file(tmp_path, monkeypatch, hub):
    """Where NEARSIGHT_MODEL leads. Nothing is ever downloaded to there."""
    monkeypatch.setenv("NEARSIGHT_MODEL", str(tmp_path))
    yield tmp_path / "model.safetensors"
    assert hub.requests == []


def refusal():
    with pytest.raises(ns.NearsightError, match="Set NEARSIGHT_MODEL to a folder") as caught:
        SMALL.read()
    return str(caught.value)


def test_a_copy_that_was_saved_again_with_another_header_is_taken(file):
    save_file({"small": TENSOR}, file, {"format": "pt"})
    assert (SMALL.read()["small"] == TENSOR).all()


def test_the_folder_may_hold_a_folder_for_each_model(file):
    (file.parent / "small").mkdir()
    (file.parent / "small" / file.name).write_bytes(CONTENT)
    assert (SMALL.read()["small"] == TENSOR).all()


def test_a_folder_that_is_one_model_leaves_the_other_to_the_cache(file):
    save_file({dinov2.WEIGHTS.mark: TENSOR}, file)
    assert (dinov2.WEIGHTS.folder, dinov2.WEIGHTS.lacking()) == (file.parent, 0)
    assert siglip2.WEIGHTS.lacking() == sum(it.size for it in siglip2.WEIGHTS.files)


def test_weights_that_differ_in_one_number_are_refused(file):
    save_file({"small": np.r_[TENSOR[:-1], np.float32(2)]}, file)
    assert "does not hold the weights of tests/small at 1234567" in refusal()


@pytest.mark.parametrize("kind", ["BF16", "F8_E4M3"])
def test_weights_of_a_type_that_numpy_lacks_are_refused(file, kind):
    size = 2 if kind == "BF16" else 1
    header = json.dumps({"small": {"dtype": kind, "shape": [1], "data_offsets": [0, size]}})
    file.write_bytes(len(header).to_bytes(8, "little") + header.encode() + bytes(size))
    assert "does not hold the weights" in refusal()


def test_a_missing_or_cut_off_file_is_named(file):
    assert f"{file} cannot be read (No such file" in refusal()
    for content in b"", b"version https://git-lfs.github.com/spec/v1\n", CONTENT[:1_000_000]:
        file.write_bytes(content)
        assert f"{file} is cut off or damaged" in refusal()


def test_a_table_is_read_by_rows_if_it_has_the_right_shape(file):
    table = TENSOR.reshape(-1, 3)
    save_file({"small": table}, file)
    assert (SMALL.rows("small", [7, 0, 7], table.shape) == table[[7, 0, 7]]).all()
    with pytest.raises(ns.NearsightError, match="does not hold the weights"):
        SMALL.rows("small", [0], (5, 3))


@needs_model
def test_the_right_model_in_memory_does_not_hide_a_wrong_folder(tmp_path, monkeypatch):
    ns.signature(photo(0), "semantic")
    monkeypatch.setenv("NEARSIGHT_MODEL", str(tmp_path))
    save_file({"other": TENSOR}, tmp_path / "model.safetensors")
    with pytest.raises(ns.NearsightError, match="does not hold the weights of facebook/dinov2"):
        ns.signature(photo(0), "semantic")
