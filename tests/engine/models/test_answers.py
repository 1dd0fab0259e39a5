import numpy as np
import pytest

import nearsight as ns
from nearsight.engine.models import cpu, siglip2
from nearsight.engine.models.network import Network
from programs import needs_model

pytestmark = needs_model
INPUTS = np.random.default_rng(0).normal(size=(196, 768)), np.zeros((1, 196))


@pytest.mark.parametrize("faults", [1, 3])
def test_a_network_that_is_compiled_wrongly_is_never_used(monkeypatch, faults):
    right, compiled, left = siglip2._head(*INPUTS), cpu.compiled, [faults]

    def faulty(*arguments):
        run, left[0] = compiled(*arguments), left[0] - 1
        return run if left[0] < 0 else lambda inputs: np.abs(run(inputs))

    monkeypatch.setattr(cpu, "compiled", faulty)
    network = Network(siglip2.WEIGHTS, siglip2._build_head)
    if faults == 1:
        assert np.array_equal(network(*INPUTS), right)
    else:
        with pytest.raises(ns.NearsightError, match="wrongly"):
            network(*INPUTS)
