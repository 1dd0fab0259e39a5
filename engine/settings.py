"""How two images are compared: one object that travels from the front ends to the kernels."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, TypedDict, Unpack

import numpy as np

from nearsight.engine.checks import checked_amount, checked_count
from nearsight.engine.measures import MEASURES
from nearsight.engine.measures.measure import Measure
from nearsight.engine.probes import DEFAULT_PROBES, DEFAULT_TILE_PROBES, PROBE_SETS, probe_set
from nearsight.errors import NearsightError

DEFAULT_MEASURE = "tnm"
TILE, TILE_EPSILON, COLOURS = 10, 0.1, 10
LARGEST_TILE, MOST_COLOURS, LONGEST_SHORTLIST = 10_000, 256, 100_000
DIFFUSION, GEOMETRY = "diffusion", "geometry"
WAYS = ("auto", "look", "subject", "object")
MODEL_PROBES = ("subject", "semantic")  # The sets that a pretrained model computes, best first.
_STEPS_IN_EPSILON = 10
_FINEST_ROUNDING = 1e-12
# What was chosen to suit one setting no longer fits when that changes.
_SUIT_EPSILON = ("rounding",)
_SUIT_PROBES = ("epsilon", "size_weight", *_SUIT_EPSILON)
_SUIT_PARTS = ("probes", "tile", "colours", *_SUIT_PROBES)
_SUIT_WAY = ("measure", "rerank", *_SUIT_PARTS)


class Options(TypedDict, total=False):
    """The fields of `Settings` as keywords, over whole `settings` if those are given too.

    `diffuse=True` is short for `rerank="diffusion"`, and `diffuse=False` for `rerank=""`.
    """

    settings: "Settings | None"
    measure: str | None
    probes: str | None
    epsilon: float | None
    size_weight: float | None
    tile: int | None
    colours: int | None
    rounding: float | None
    exact: bool
    shortlist: int | None
    rerank: str | None
    by: str | None
    diffuse: bool | None


@dataclass(frozen=True)
class Settings:
    """How to compare pictures, as someone asked for it. `None` leaves a choice to the defaults.

    A setting that the measure does not use is ignored.

    Attributes:
        measure: A name in `MEASURES`. By default "tnm".
        probes: What is looked at: a name in `PROBE_SETS`, or probes joined by commas.
        epsilon: How far apart two parts may be and still count as alike.
        size_weight: How much it counts in tNM that two regions differ in size.
        tile: The side of a tile in pixels, for the tile measures.
        colours: The number of dominant colours, for "pmhd".
        rounding: The grid that tiles' values are rounded to, which keeps their classes few.
            By default a tenth of ε; 0 turns it off.
        exact: Use no shortlist and no estimate, however long it takes.
        shortlist: Measure only so many of the likeliest images.
        rerank: What re-orders the results: names in `RERANKERS` joined by commas, or "".
        by: A way to search, which chooses what the other fields leave open: "look", "subject",
            "object" or "auto". A search that is told nothing at all is by "auto".

    Example:
        >>> ns.Settings("emd", "paper").label
        'EMD, paper'
    """

    measure: str | None = None
    probes: str | None = None
    epsilon: float | None = None
    size_weight: float | None = None
    tile: int | None = None
    colours: int | None = None
    rounding: float | None = None
    exact: bool = False
    shortlist: int | None = None
    rerank: str | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        for name in "probes", "rerank":
            if isinstance(names := getattr(self, name), list | tuple):
                object.__setattr__(self, name, ",".join(map(str, names)))
        if self.by is not None:
            if (way := str(self.by).strip().lower()) not in WAYS:
                raise NearsightError(f'"{way}" is not a way to search; use {", ".join(WAYS)}.')
            object.__setattr__(self, "by", way)

    @staticmethod
    def of(**options: Unpack[Options]) -> "Settings":
        """The settings that some keywords ask for."""
        given: dict[str, Any] = dict(options)
        start, diffuse = given.pop("settings", None) or Settings(), given.pop("diffuse", None)
        if not isinstance(start, Settings):
            raise NearsightError(f"The settings must be an ns.Settings, not {start!r}.")
        if unknown := given.keys() - _FIELDS:
            raise NearsightError(
                f'"{min(unknown)}" is not a setting; use {", ".join(_FIELDS)} or diffuse.'
            )
        if diffuse is not None and given.get("rerank") is None:
            given["rerank"] = DIFFUSION * _flag(diffuse, "diffuse")
        return start.changed(**given)

    @property
    def method(self) -> Measure:
        """The measure's row in `MEASURES`."""
        if (name := _measure_name(self.measure)) not in MEASURES:
            raise NearsightError(f'"{name}" is not a measure; use one of {", ".join(MEASURES)}.')
        return MEASURES[name]

    @property
    def rerankers(self) -> list[str]:
        """The names in `rerank`, in the order that they are applied."""
        names = map(str.strip, str(self.rerank or "").lower().split(","))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def way(self) -> str:
        """`by` or, for a plain ranking, whether its probes see the "look" or the "subject"."""
        return self.by or ("subject" if _probes_name(self.probes) in MODEL_PROBES else "look")

    @property
    def label(self) -> str:
        """A short name for legends and tables, such as "tNM, paper, ε 0.7"."""
        details = {"{}": self.probes, "ε {:g}": self.epsilon}
        details |= {"{} px": self.tile, "{} colours": self.colours}
        title, usual = _measure_name(self.measure), Settings()
        with suppress(NearsightError):  # A stored run may name what another process registered.
            title = self.method.title
            usual = Settings(self.measure, self.probes, self.epsilon).resolved()
        for name in "size_weight", "rounding", "shortlist":
            if getattr(self, name) != getattr(usual, name):
                details[name.replace("_", " ") + " {:g}"] = getattr(self, name)
        given = [form.format(value) for form, value in details.items() if value is not None]
        return ", ".join([title, *given, *self.rerankers])

    def unfitted_by(self, **changes: Any) -> set[str]:
        """The fields whose present values would not suit these changes.

        This is the one rule of inheritance: from a collection's defaults, from a signature, and
        from one click on a page to the next.
        """
        new, unfit = Settings(**changes), set[str]()
        if new.by is not None and new.by != (self.by or "look"):
            unfit.update(_SUIT_WAY)
        if new.measure is not None and _parts(new.measure) != _parts(self.measure):
            unfit.update(_SUIT_PARTS)
        if new.probes is not None and _probes_name(new.probes) != _probes_name(self.probes):
            unfit.update(_SUIT_PROBES)  # Other probes have another scale.
        if self.by == "subject" and unfit >= set(_SUIT_PROBES):
            unfit.add("by")
        if new.epsilon is not None:
            unfit.update(_SUIT_EPSILON)
        if new.exact is True:
            unfit.add("shortlist")
        return unfit - {name for name, value in changes.items() if value is not None}

    def changed(self, **changes: Any) -> "Settings":
        """These settings with other values, and without what then no longer fits."""
        given = {name: value for name, value in changes.items() if value is not None}
        kept: dict[str, Any] = vars(self) | dict.fromkeys(self.unfitted_by(**given))
        return Settings(**kept | given)

    def resolved(self, *defaults: "Settings") -> "ResolvedSettings":
        """Check the settings, and fill in the rest from the first of `defaults` that fits."""
        asked = self
        for fallback in defaults:  # Whoever asks for an exact result inherits no reranker.
            inherited = replace(fallback, rerank=None) if asked.exact is True else fallback
            asked = inherited.changed(**vars(asked))
        return _filled(asked)


@dataclass(frozen=True)
class ResolvedSettings(Settings):
    """The settings that are really used: checked, complete, and `None` where they do not apply.

    Results carry these, and they can be given wherever `Settings` are asked for.

    Example:
        >>> photos.search("cat.jpg", by="look").settings.epsilon
        0.55
    """

    measure: str = DEFAULT_MEASURE
    rerank: str = ""

    @property
    def usual_epsilon(self) -> float | None:
        """The default ε of this measure on these probes."""
        return _filled(Settings(self.measure, self.probes)).epsilon


_FIELDS = [field.name for field in fields(Settings)]


def _measure_name(measure: object) -> str:
    return DEFAULT_MEASURE if measure is None else str(measure).strip().lower()


def _parts(measure: object) -> str | None:
    found = MEASURES.get(_measure_name(measure))
    return found.parts if found else None


def _probes_name(probes: str | None) -> str:
    return "".join(str(probes).lower().split())


def _filled(asked: Settings) -> ResolvedSettings:
    method, tiled = asked.method, asked.method.parts == "tiles"
    if _flag(asked.exact, "exact") and asked.shortlist is not None:
        raise NearsightError("An exact search uses no shortlist; choose one or the other.")
    default_probes = DEFAULT_TILE_PROBES if tiled else DEFAULT_PROBES
    probes = probe_set(default_probes if asked.probes is None else asked.probes)
    usual = TILE_EPSILON if tiled and probes.name not in PROBE_SETS else probes.epsilon
    epsilon = _amount(asked.epsilon, usual, "ε")
    size_weight = _amount(asked.size_weight, probes.size_weight, "The size weight")
    rounding = _amount(asked.rounding, epsilon / _STEPS_IN_EPSILON, "The rounding")
    tile = _count(asked.tile, TILE, "The tile size", LARGEST_TILE)
    colours = _count(asked.colours, COLOURS, "The number of colours", MOST_COLOURS)
    shortlist = _count(asked.shortlist, 1, "The shortlist", LONGEST_SHORTLIST)
    return ResolvedSettings(
        method.name,
        probes.name if method.parts != "colours" else None,
        epsilon if method.uses_epsilon else None,
        size_weight if method.uses_size else None,
        tile if tiled else None,
        colours if method.parts == "colours" else None,
        rounding * (rounding >= _FINEST_ROUNDING) if tiled and method.uses_epsilon else None,
        bool(asked.exact),
        None if asked.shortlist is None else shortlist,
        ",".join(asked.rerankers),
        asked.by,
    )


def _flag(value: object, name: str) -> bool:
    if not isinstance(value, int | np.bool_ | None):
        raise NearsightError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _amount(value: float | None, default: float, name: str) -> float:
    return default if value is None else checked_amount(value, name)


def _count(value: int | None, default: int, name: str, most: int) -> int:
    return default if value is None else checked_count(value, name, most)
