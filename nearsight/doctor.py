"""Check an installation and its store."""

import os
import platform
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec

from nearsight.engine.devices import device
from nearsight.engine.pipeline import PIPELINE
from nearsight.engine.threads import THREADS
from nearsight.errors import StoreError
from nearsight.home import home
from nearsight.index_store import collections, images, records
from nearsight.index_store.collections import CollectionStore, Header

_EXTRAS = {"heic": "pillow_heif", "semantic": "transformers", "cluster": "distributed"}


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    ok: bool = True


def diagnose() -> list[Finding]:
    """Say what is installed and in use, and read every stored signature to check it."""
    using = device()
    findings = [
        Finding(
            "Nearsight", f"{metadata.version('nearsight')} on Python {platform.python_version()}"
        ),
        Finding("Device", f"{using.name} with {THREADS} threads, because {using.reason}"),
        *([Finding("FAISS", using.problem, ok=False)] if using.problem else []),
    ]
    for extra, module in _EXTRAS.items():
        state = "installed" if find_spec(module) else f'not installed: pip install ".[{extra}]"'
        findings.append(Finding(f"Extra {extra}", state))
    try:
        listed = collections.listing(home())
    except StoreError as error:
        return [*findings, Finding("Store", str(error), ok=False)]
    findings.append(Finding("Store", str(home())))
    for header, count in listed:
        subject, problems = f"Collection {header.name}", _problems(header)
        intact = Finding(subject, f"{count:,} image{'s' * (count != 1)}, signatures intact")
        findings += [Finding(subject, problem, ok=False) for problem in problems] or [intact]
    return findings


def _problems(header: Header) -> list[str]:
    store, problems = CollectionStore(home(), header.id), []
    if header.pipeline != PIPELINE:
        problems.append("It was indexed by another version of Nearsight; index it again.")
    with store.session() as session:
        batches, sources = records.batches(session), images.sources(session)
    problems += [
        f"Its source {source.location} is missing; reconnect it, or index it at its new place."
        for source in sources
        if not os.path.exists(source.location)  # noqa: PTH110
    ]
    for batch in batches:
        try:
            records.read(store.folder, batch)
        except StoreError as error:
            problems.append(str(error))
    return problems
