"""The probes and the named sets of them. A new one is a module and a row here."""

import math
from dataclasses import replace

from nearsight.engine.probes import paper, perceptual, semantic, subject, tiles
from nearsight.engine.probes.probe import Probe, ProbeSet
from nearsight.errors import NearsightError

PROBES: dict[str, Probe] = {
    probe.name: probe
    for probe in [*paper.PROBES, *tiles.PROBES, *perceptual.PROBES, *semantic.PROBES]
}
PROBE_SETS: dict[str, ProbeSet] = {
    probes.name: probes
    for probes in [perceptual.PERCEPTUAL, paper.PAPER, semantic.SEMANTIC, subject.SUBJECT]
}
DEFAULT_PROBES, DEFAULT_TILE_PROBES = "perceptual", "norm-g,pal"


def probe_set(text: str) -> ProbeSet:
    """The set with this name, or one made of the probes that `text` lists with commas."""
    names = list(dict.fromkeys(filter(None, map(str.strip, str(text).lower().split(",")))))
    if len(names) == 1 and names[0] in PROBE_SETS:
        return PROBE_SETS[names[0]]
    if not names or not PROBES.keys() >= set(names):
        unknown = next((name for name in names if name not in PROBES), text)
        examples = ", ".join(probe.name for probe in [*paper.PROBES, *tiles.PROBES])
        raise NearsightError(
            f'"{unknown}" is not a probe; give one set ({", ".join(PROBE_SETS)}), '
            f"or probes joined by commas ({examples})."
        )
    epsilon = round(math.hypot(*(PROBES[name].tolerance for name in names)), 2)
    scales = {name: PROBES[name].scale for name in names}
    return replace(paper.PAPER, name=",".join(names), summary="", scales=scales, epsilon=epsilon)
