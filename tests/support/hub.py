"""A stand-in for the Hugging Face hub, and a small model that is published on it."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from nearsight import models
from nearsight.engine.models import weights
from nearsight.engine.models.download import Published

TENSOR = np.random.default_rng(0).random(750_000, np.float32)
CONTENT = save({"small": TENSOR})
SMALL = weights.Weights(
    "tests/small",
    "1234567" + "0" * 33,
    [Published(weights.TENSORS, len(CONTENT), hashlib.sha256(CONTENT).hexdigest())],
    {"": hashlib.sha256(b"small" + TENSOR.tobytes()).hexdigest()},
    "small",
)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        hub.open.wait(60)
        start = int(self.headers["range"][6:-1]) * (hub.status == 206)
        self.send_response(hub.status)
        self.send_header("content-length", str(len(hub.content) - start))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(hub.content[start : hub.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """The cache is empty, and the semantic probes need SMALL. Set attributes to spoil answers."""
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.requests, hub.content, hub.status, hub.cut_at = [], CONTENT, 206, None
        hub.open = threading.Event()
        hub.open.set()
        address = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(weights, "downloads_on_first_use", True)
        monkeypatch.setitem(models.MODELS, "semantic", (SMALL,))
        monkeypatch.delenv("NEARSIGHT_MODEL", raising=False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.open.set()
        hub.shutdown()
