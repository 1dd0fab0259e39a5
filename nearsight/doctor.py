"""Check an installation and its store."""

import os
import platform
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec

from nearsight.engine.devices import device
from nearsight.engine.models import cuda
from nearsight.engine.models.download import in_words
from nearsight.engine.pipeline import PIPELINE
from nearsight.engine.probes import PROBES
from nearsight.engine.threads import THREADS
from nearsight.errors import NearsightError, StoreError
from nearsight.home import home
from nearsight.index.unfinished import is_unfinished
from nearsight.index_store import catalogue, collections, images, records, trash
from nearsight.index_store.collections import CollectionStore, Header
from nearsight.models import MODELS, needed_by

_EXTRAS = {"heic": "pillow_heif", "cluster": "distributed"}


@dataclass(frozen=True)
class Finding:
    """One check: what was looked at, what was found, and whether that is as it should be."""

    subject: str
    detail: str
    ok: bool = True


def diagnose() -> list[Finding]:
    """Say what is installed and in use, and check the models, the catalogue and every signature.

    Example:
        >>> [finding.detail for finding in ns.diagnose() if not finding.ok]
        []
    """
    version = f"{metadata.version('nearsight')} on Python {platform.python_version()}"
    findings = [Finding("Nearsight", version), *_device_findings()]
    for extra, module in _EXTRAS.items():
        state = "installed" if find_spec(module) else f'not installed: pip install ".[{extra}]"'
        findings.append(Finding(f"Extra {extra}", state))
    findings += _model_findings()
    try:
        catalogue.check(home())
        listed = collections.listing(home())
    except StoreError as error:
        return [*findings, Finding("Store", str(error), ok=False)]
    findings.append(Finding("Store", str(home())))
    findings += [Finding("Store", it, ok=False) for it in stranded_uploads()]
    for header, count in listed:
        subject, problems = f"Collection {header.name}", _problems(header)
        intact = Finding(subject, f"{count:,} image{'s' * (count != 1)}, signatures intact")
        findings += [Finding(subject, problem, ok=False) for problem in problems] or [intact]
    return findings


def stranded_uploads() -> list[str]:
    """A sentence for each folder of uploads that a restored, older catalogue does not know."""
    known = {header.id for header, _ in collections.listing(home())}
    known |= {item.collection_id for item in trash.listing(home())}
    return [
        f"The catalogue has no collection for the uploads in {folder}. Move that folder out of "
        "the store, and index it."
        for folder in sorted(home().glob("collections/*/uploads"))
        if folder.parent.name not in known and any(folder.iterdir())
    ]


def _device_findings() -> list[Finding]:
    try:
        using = device()
    except NearsightError as error:
        return [Finding("Device", str(error), ok=False)]
    found = Finding("Device", f"{using.name} with {THREADS} threads, because {using.reason}")
    return [found, *([Finding("FAISS", using.problem, ok=False)] if using.problem else [])]


def _model_findings() -> list[Finding]:
    findings = []
    for model in needed_by(PROBES):
        subject = f"Model {model.repository}"
        users = " and ".join(name for name, models in MODELS.items() if model in models)
        if lacking := model.lacking():
            state = f"not downloaded: {in_words(lacking)} to come when {users} probes are asked for"
            findings.append(Finding(subject, state))
            continue
        try:
            model.check()
            findings.append(Finding(subject, f"intact, in {model.folder}"))
        except NearsightError as error:
            findings.append(Finding(subject, str(error), ok=False))
    with suppress(NearsightError):  # The finding on the device names a wrong NEARSIGHT_DEVICE.
        obstacle = cuda.GPU.obstacle()
        findings.append(Finding("Models run on", f"CPU, because {obstacle}" if obstacle else "GPU"))
    return findings


def _problems(header: Header) -> list[str]:
    store, problems = CollectionStore(home(), header.id), []
    if header.pipeline != PIPELINE:
        problems.append("Some images were described by another version; index it to renew them.")
    if is_unfinished(store):
        problems.append("Indexing is unfinished; index it again.")
    with store.session() as session:
        batches, sources = records.batches(session), images.sources(session)
    problems += [
        f"Its source {source.location} is missing; reconnect it, or use `nearsight sources` with "
        "--relocate or --drop."
        for source in sources
        if not os.path.exists(source.location)  # noqa: PTH110
    ]
    for batch in batches:
        try:
            records.read(store.folder, batch)
        except StoreError as error:
            problems.append(str(error))
    return problems
