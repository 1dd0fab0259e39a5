"""The two models, against transformers."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from skimage import data

import nearsight as ns
from nearsight.engine.models import dinov2, siglip2
from programs import needs_model, needs_oracles

pytestmark = needs_model

CAT, COFFEE = data.chelsea(), data.coffee()


def cosines(first, second):
    return (
        (first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)
    )


def batch(picture, side, resampling, mean, deviation):
    import torch

    square = np.asarray(Image.fromarray(picture).resize((side, side), resampling)) / 255
    return torch.tensor(((square - mean) / deviation).transpose(2, 0, 1)[None]).float()


@pytest.fixture(scope="module")
def oracle():
    from transformers import SiglipConfig, SiglipModel

    config = SiglipConfig(text_config={"vocab_size": 256_000})
    return SiglipModel.from_pretrained(siglip2.WEIGHTS.folder, config=config).requires_grad_(False)


@needs_oracles
def test_dinov2_agrees_with_transformers():
    from transformers import Dinov2Config, Dinov2Model

    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(dinov2.WEIGHTS.folder, config=config).requires_grad_(False)
    usual = Image.Resampling.BICUBIC, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    exact, smaller = (model(batch(CAT, it, *usual))[0][0].numpy() for it in (224, 196))
    assert np.abs(dinov2.tokens(CAT) - exact).max() < 1e-3
    assert cosines(dinov2.tokens(CAT, 14, rounded=True), smaller).mean() > 0.995


@needs_oracles
def test_siglip_agrees_with_transformers_on_a_picture_and_on_its_regions(oracle):
    seen = oracle.vision_model(batch(CAT, 224, Image.Resampling.BILINEAR, 0.5, 0.5))
    right = seen.last_hidden_state
    assert cosines(siglip2.pool(right[0].numpy()), seen.pooler_output.numpy()) > 0.99999
    masks = np.arange(196) // 49 == np.arange(4)[:, None]
    regions = np.vstack([oracle.vision_model.head(right[:, mask]) for mask in masks])
    assert cosines(siglip2.pool(right[0].numpy(), masks), regions).min() > 0.99999
    assert cosines(siglip2.pool(siglip2.tokens(CAT), masks), regions).min() > 0.99


@needs_oracles
def test_siglip_agrees_with_transformers_on_words(oracle):
    import torch

    numbers = [235250, 5929, 1] + [0] * 61  # What its tokenizer makes of "a dog".
    right = oracle.text_model(torch.tensor([numbers])).pooler_output.numpy()
    assert cosines(siglip2.words(["A dog"]), right) > 0.99999


@pytest.mark.parametrize("texts", [["a cat", "a coffee"], ["Кошка", "Кофе"], ["猫", "コーヒー"]])
def test_words_find_their_picture_in_any_language(texts):
    pictures = np.vstack([siglip2.pool(siglip2.tokens(it)) for it in (CAT, COFFEE)])
    assert (siglip2.words(texts) @ pictures.T).argmax(axis=1).tolist() == [0, 1]


def test_a_picture_gives_the_same_alone_as_among_others_on_many_threads():
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(siglip2.tokens, [CAT, COFFEE] * 2))
    assert np.array_equal(found[::2], [siglip2.tokens(CAT)] * 2)


@pytest.mark.parametrize("value", [0, 255])
def test_a_blank_picture_of_one_pixel_gives_finite_tokens(value):
    picture = np.full((1, 1, 3), value, np.uint8)
    assert np.isfinite(siglip2.pool(siglip2.tokens(picture))).all()
    assert np.isfinite(dinov2.tokens(picture, 14, rounded=True)).all()


@pytest.mark.parametrize(
    "typed", ["Café Noir", " cafe\u0301\u00a0 noir\r\n", "\ufeffcafé\u200b noir", "\uff43afé\tNOIR"]
)
def test_words_as_people_type_them_are_spelled_alike(typed):
    assert siglip2.spell(typed) == siglip2.spell("café noir")


def test_text_that_names_a_special_token_stays_text():
    assert siglip2.spell("a <eos> b").count(1) == 1


def test_the_longest_text_fits_and_one_more_word_is_refused():
    assert siglip2.spell("a " * 63)[-1] == 1
    for text, cause in ("a " * 64, "too many"), ("a" * 10**7, "too many"), (" \n", "no words"):
        with pytest.raises(ns.NearsightError, match=cause):
            siglip2.words([text])
    with pytest.raises(ns.NearsightError, match="UTF-8"):
        siglip2.words(["caf\udce9"])
