"""The pretrained models, beside other ways to run SigLIP 2. It needs the oracles extra."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
from PIL import Image

import nearsight as ns
from benchmarks import subject
from benchmarks.bench import Bench, duration, report, seconds, timings
from benchmarks.interfaces import command
from nearsight.engine.models import cpu, dinov2, siglip2, vision
from nearsight.engine.probes.subject import Patches
from nearsight.engine.threads import THREADS

Describe = Callable[[np.ndarray], object]
_PHOTOS = 24


def _onnxruntime(threads: int) -> Describe:
    """The same network in float32, with all of ONNX Runtime's optimisations."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    encoder, head = (
        onnxruntime.InferenceSession(build(False).serialized(whole=True), options)
        for build in (siglip2._build_vision, siglip2._build_head)
    )

    def describe(picture: np.ndarray) -> object:
        cut = vision.patches(picture, 14, 16, Image.Resampling.BILINEAR) / 127.5 - 1
        tokens = encoder.run(None, {"patches": cut.reshape(1, 196, -1)})[0][0]
        return head.run(None, {"tokens": tokens, "log_shares": np.zeros((1, 196), np.float32)})

    return describe


def _transformers(threads: int) -> Describe:
    import torch
    from transformers import SiglipVisionConfig, SiglipVisionModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    torch.set_num_threads(threads)
    model = SiglipVisionModel.from_pretrained(siglip2.WEIGHTS.folder, config=SiglipVisionConfig())

    @torch.inference_mode()
    def describe(picture: np.ndarray) -> object:
        square = Image.fromarray(picture).resize((224, 224), Image.Resampling.BILINEAR)
        pixels = np.asarray(square, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1
        return model(torch.from_numpy(pixels)).pooler_output

    return describe


def _ours(picture: np.ndarray) -> object:
    return Patches.of(picture).table()


def _on_one_core(photos: list[np.ndarray]) -> None:
    """The three take turns at each photo, so that a drift in the machine's speed hits all."""
    peers = {"ONNX Runtime": _onnxruntime(1), "transformers": _transformers(1)}
    ways = [_ours, *peers.values()]
    times = [[seconds(partial(way, photo)) for way in ways] for photo in [photos[0], *photos]]
    ours, *others = np.median(times[1:], axis=0)
    report("subject: both models and 16 regions, on one core", duration(ours))
    for name, time in zip(peers, others, strict=True):
        report(f"  SigLIP 2 alone, {name}, float32", f"{duration(time)}, {time / ours:.2f}x")
    report("semantic's model, on one core", duration(np.median(timings(dinov2.tokens, photos))))


def _on_all_cores(photos: list[np.ndarray]) -> None:
    """ONNX Runtime is given the better of a photo on each core, and all cores on each photo."""

    def each(way: Describe, at_once: int) -> float:
        with ThreadPoolExecutor(at_once) as threads:
            list(threads.map(way, photos[:at_once]))
            return seconds(lambda: list(threads.map(way, photos))) / len(photos)

    ours = each(_ours, THREADS)
    peer = min(each(_onnxruntime(1), THREADS), each(_onnxruntime(THREADS), 1))
    report(f"subject, on {THREADS} cores", duration(ours))
    report("  SigLIP 2 alone, ONNX Runtime, float32", f"{duration(peer)}, {peer / ours:.2f}x")


def _command(*arguments: object) -> str:
    taken, memory = command(*arguments)
    return f"{duration(taken)}, {memory:.0f} MB"


def models(bench: Bench) -> None:
    """Describing a photo, beside ONNX Runtime and transformers; words; start-up and memory."""
    ns.download("subject")
    files = bench.sample(bench.files("coco"), 200)
    name = f"models-{os.getpid()}"
    indexing = _command("index", *files, "-c", name, "--probes", "subject")
    report("index --probes subject, 200 photos, as a new process", indexing)
    report("search --words, as a new process", _command("search", "--words", "a dog", "-c", name))
    ns.Collection.open(name).delete()
    texts = [[f"a horse on a beach, {k}"] for k in range(10)]
    report("reading words, once warm", duration(np.median(timings(siglip2.words, texts))))
    photos = [ns.read_picture(it).rgb for it in files[:_PHOTOS]]
    _on_all_cores(photos)
    _on_one_core(photos)
    pairs = [[siglip2.pool(siglip2.tokens(it, way))[0] for way in (True, False)] for it in photos]
    cosines = [rounded @ exact for rounded, exact in pairs]
    figure = f"mean {np.mean(cosines):.4f}, lowest {min(cosines):.4f}"
    report("cosine of SigLIP 2's vector with the float32 one", figure)


def unrounded(bench: Bench) -> None:
    """The scores of `subject`, `words` and `subject_boxes`, with the models in float32."""
    apart = replace(bench, scratch=bench.scratch / "float32")
    apart.scratch.mkdir(parents=True, exist_ok=True)
    with (
        patch.dict(os.environ, NEARSIGHT_HOME=str(apart.scratch / "home")),
        patch.object(cpu, "can_round", lambda: False),
    ):
        assert not siglip2._vision[True]._compiled, "Run this section alone."
        for section in subject.subject, subject.words, subject.subject_boxes:
            section(apart)
