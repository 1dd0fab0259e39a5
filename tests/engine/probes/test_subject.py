import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import nearsight as ns
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import SUBJECTS, Recipe, base_recipe
from nearsight.engine.probes import subject
from subjects import random_table

SETTINGS = ns.Settings("emd", "subject").resolved()


def test_a_table_takes_under_16_kb():
    assert random_table(0).nbytes < 16_000


def test_the_key_names_both_models_and_gives_the_recipe_back():
    assert "siglip2-base-patch16-224@" in SUBJECTS.key
    assert "dinov2-small@" in SUBJECTS.key
    for recipe in SUBJECTS, base_recipe():
        assert Recipe.with_key(recipe.key) == recipe
    assert Recipe.with_key(SUBJECTS.key.replace("@", "@0")) is None


def test_regions_are_wards_clusters_of_the_patches():
    tokens = np.random.default_rng(0).normal(size=(196, 24)).astype(np.float32)
    masks = subject.Patches(tokens, tokens).regions()
    units = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
    right = AgglomerativeClustering(subject.REGIONS).fit_predict(units)
    assert (masks.sum(axis=0) == 1).all()
    assert adjusted_rand_score(right, masks.argmax(axis=0)) == 1


@pytest.mark.parametrize("regions", [1, 5, 16])
def test_a_point_is_a_region_beside_its_picture_and_weighs_what_is_shown(regions):
    table = random_table(regions, regions)
    signature = ns.Signature.from_table(table, SETTINGS)
    whole, *rows = (it / np.linalg.norm(it) for it in table[:, : subject.WIDTH].astype(float))
    mixed = [whole + subject._OWN_REGION * it for it in rows]
    right = np.array([it / np.linalg.norm(it) / 2**0.5 for it in mixed])
    assert signature.features == pytest.approx(right, abs=1e-6)
    assert signature.weights.min() > 0
    assert signature.weights == pytest.approx(np.bincount(subject.region_map(table).ravel()) / 196)


def test_a_stray_patch_is_shown_with_those_around_it():
    labels = np.tile(np.arange(14) // 7, (14, 1))
    strayed = labels.copy()
    strayed[3, 2] = 1
    masks = np.vstack([np.ones(196, bool), strayed.ravel() == np.arange(2)[:, None]])
    table = subject.packed(np.zeros((3, subject.WIDTH), np.float32), masks)
    assert (subject.cluster_map(table) == strayed).all()
    assert (subject.region_map(table) == labels).all()


def test_a_batch_of_tables_is_that_of_their_signatures():
    tables = [random_table(seed, regions) for seed, regions in enumerate([16, 1, 7, 16])]
    quick = Batch.of_tables(tables, SETTINGS)
    slow = Batch.of([ns.Signature.from_table(it, SETTINGS) for it in tables], SETTINGS)
    for found, right in zip(quick.stack, slow.stack, strict=True):
        assert np.array_equal(found, right)


def test_tiles_cannot_be_described_by_them():
    with pytest.raises(ns.NearsightError, match="describe regions"):
        ns.signature(np.eye(20), "subject", measure="tile-nm")
