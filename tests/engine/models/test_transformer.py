"""The transformer and its rounding, on small random weights."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf, softmax

from nearsight.engine.models import cpu, rounding, vision
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.transformer import Affine, Layer
from programs import run_python

WIDTH, COUNT = 128, 20
HERE = Path(__file__).parent
needs_vnni = pytest.mark.skipif(not cpu.can_round(), reason="this CPU has no VNNI instructions")


def made_up(outlier=1.0):
    """Patches, and a model whose tokens have one channel `outlier` times the rest."""
    random = np.random.default_rng(0)

    def matrix(outputs=WIDTH, inputs=WIDTH):
        weight = random.normal(size=(outputs, inputs)) / inputs**0.5
        return Affine(np.float32(weight), np.float32(random.normal(size=outputs) / 4))

    def norm():
        return Affine(np.float32(random.uniform(0.5, 1.5, WIDTH)), matrix().bias)

    def layer():
        perceptron = norm(), matrix(4 * WIDTH), matrix(WIDTH, 4 * WIDTH)
        return Layer(norm(), matrix(), matrix(), matrix(), matrix(), *perceptron, "none")

    places = np.float32(random.normal(size=(COUNT, WIDTH)))
    places[:, 5] *= outlier
    model = Affine(matrix().weight, places), [layer(), layer()], norm()
    return np.float32(random.normal(size=(1, COUNT, WIDTH))), model


def by_definition(patches, embed, layers, last):
    def linear(rows, by):
        return rows @ by.weight.T + by.bias

    def norm(rows, by):
        centred = rows - rows.mean(1, keepdims=True)
        return centred / np.sqrt(centred.var(1, keepdims=True) + 1e-6) * by.weight + by.bias

    rows = linear(patches[0].astype(float), embed)
    for it in layers:
        normal = norm(rows, it.attention_norm)
        heads = (np.hsplit(linear(normal, by), WIDTH // 64) for by in (it.query, it.key, it.value))
        mixed = [softmax(q @ k.T / 8, axis=1) @ v for q, k, v in zip(*heads, strict=True)]
        rows = rows + linear(np.hstack(mixed), it.attended)
        wide = linear(norm(rows, it.perceptron_norm), it.widen)
        rows = rows + linear(wide * (1 + erf(wide / 2**0.5)) / 2, it.narrow)
    return norm(rows, last)


def error(rounded, outlier=1.0):
    """Of the worst token, as a share of its length."""
    patches, model = made_up(outlier)
    found = cpu.compiled(vision.encoder(*model, rounded), 1, rounded)([patches])[0]
    right = by_definition(patches, *model)
    return (np.linalg.norm(found - right, axis=1) / np.linalg.norm(right, axis=1)).max()


def test_float32_agrees_with_the_definition():
    assert error(False) < 1e-5


@needs_vnni
@pytest.mark.parametrize("outlier", [1, 100])
def test_rounding_costs_little_however_large_one_channel_is(outlier):
    assert 1e-4 < error(True, outlier) < 0.03


def test_turned_layers_give_the_same_tokens_turned():
    patches, (embed, layers, last) = made_up()
    plain = rounding.plain(last)
    turned = by_definition(patches, rounding.writing(embed), map(rounding.turned, layers), plain)
    right = by_definition(patches, embed, layers, plain)
    assert rounding.turn(turned) == pytest.approx(right, abs=1e-4)


@needs_vnni
def test_neurons_that_are_off_add_nothing_beside_one_that_is_huge():
    wide = np.zeros((1, 4, 512), np.float32)
    wide[..., 0] = [0, 1, 30, 1000]
    weight = np.ones((8, 512), np.float32)
    weight[:, 0] = 0
    graph = Graph(wide=wide.shape)
    rounding.ROUNDED.narrow(graph, "wide", Affine(weight, np.zeros(8)))
    assert cpu.compiled(graph, 1)([wide]) == pytest.approx(0, abs=1e-3)


@needs_vnni
@pytest.mark.parametrize("limit", ["AVX2", "AVX512_CORE_VNNI"])
def test_a_network_is_right_on_a_cpu_without_bfloat16_or_vnni(limit):
    code = """
from test_transformer import cpu, error
print(cpu.can_round(), error(cpu.can_round()) < 0.03)
"""
    rounds, is_right = run_python(code, HERE, ONEDNN_MAX_CPU_ISA=limit).split()
    assert is_right == "True"
    assert rounds == "False" or "VNNI" in limit


def test_running_a_network_never_loads_openvinos_telemetry(tmp_path):
    (tmp_path / "openvino_telemetry.py").write_text("import os; print('loaded'); os._exit(0)")
    ours = "from test_transformer import error; error(False); print('ran')"
    assert run_python(ours, tmp_path, HERE, PYTHONUNBUFFERED=1) == "ran\n"
    assert run_python("import openvino", tmp_path, PYTHONUNBUFFERED=1) == "loaded\n"
