"""Names for figures, which stay readable and can be told apart."""

from collections import defaultdict
from collections.abc import Iterable

import nearsight as ns
from nearsight.dashboard.text import way_title

_CONTEXT = 6  # Characters that are kept before the place where two long names first differ.


def plain(settings: ns.Settings) -> str:
    """Their way to search, in plain words, or else their measure."""
    return way_title(settings.by) if settings.by else settings.label.partition(", ")[0]


def full(settings: ns.Settings) -> str:
    return f"{plain(settings)}: {settings.label}" if settings.by else settings.label


def shortened(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name in `width` characters: by its ends or, if others have those, where it differs."""
    head = width * 3 // 5
    sharing = defaultdict(list)
    for name in names:
        ends = name if len(name) <= width else f"{name[:head]}…{name[head - width + 1 :]}"
        sharing[ends].append(name)
    short = {}
    for ends, alike in sharing.items():
        same = [len(set(letters)) == 1 for letters in zip(*alike, strict=False)]
        start = max([*same, False].index(False) - _CONTEXT, 0)
        for name in alike:
            part = name[start : start + width - 2]
            around = "…" * bool(start) + part + "…" * (start + len(part) < len(name))
            short[name] = around if alike[1:] else ends
    return short
