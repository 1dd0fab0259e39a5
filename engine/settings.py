"""How two images are compared: one object that travels from the front ends to the kernels."""

from dataclasses import dataclass, fields, replace

from nearsight.engine.checks import checked_amount, checked_count
from nearsight.engine.measures import MEASURES
from nearsight.engine.measures.measure import Measure
from nearsight.engine.probes import DEFAULT_PROBES, DEFAULT_TILE_PROBES, PROBE_SETS, probe_set
from nearsight.errors import NearsightError

DEFAULT_MEASURE = "tnm"
TILE, TILE_EPSILON, COLOURS = 10, 0.1, 10
LARGEST_TILE, MOST_COLOURS, LONGEST_SHORTLIST = 10_000, 256, 100_000
_STEPS_IN_EPSILON = 10
_FINEST_ROUNDING = 1e-12


@dataclass(frozen=True)
class Settings:
    """`None` stands for the default, and `resolved` fills it in.

    `rounding` is the grid that tile probes are rounded to before classes are found. It keeps
    their number manageable. By default it is a tenth of ε, and 0 turns it off.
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

    @property
    def method(self) -> Measure:
        name = DEFAULT_MEASURE if self.measure is None else str(self.measure).strip().lower()
        if name not in MEASURES:
            raise NearsightError(f'"{name}" is not a measure; use one of {", ".join(MEASURES)}.')
        return MEASURES[name]

    @property
    def label(self) -> str:
        """A short name for legends and tables, such as "tNM, paper, ε 0.7"."""
        details = {"{}": self.probes, "ε {:g}": self.epsilon}
        details |= {"{} px": self.tile, "{} colours": self.colours}
        usual = Settings(self.measure, self.probes, self.epsilon).resolved()
        for name in "size_weight", "rounding", "shortlist":
            if getattr(self, name) != getattr(usual, name):
                details[name.replace("_", " ") + " {:g}"] = getattr(self, name)
        given = [form.format(value) for form, value in details.items() if value is not None]
        return ", ".join([self.method.title, *given])

    def over(self, defaults: "Settings") -> "Settings":
        """These settings, with `defaults` where they say nothing and the defaults still fit."""
        measure = self.measure or defaults.measure
        if Settings(measure).method.parts != defaults.method.parts:
            return self
        # Other probes have another scale, and need another ε.
        if self.probes is not None and probe_set(self.probes).name != defaults.probes:
            defaults = Settings(tile=defaults.tile)
        if self.epsilon is not None:
            defaults = replace(defaults, rounding=None)
        unset = [field.name for field in fields(self) if getattr(self, field.name) is None]
        return replace(
            replace(self, **{it: getattr(defaults, it) for it in unset}), measure=measure
        )

    def resolved(self) -> "Settings":
        """Checked, with each default filled in and `None` for what the measure does not use."""
        method, tiled = self.method, self.method.parts == "tiles"
        if self.exact and self.shortlist is not None:
            raise NearsightError("An exact search uses no shortlist; choose one or the other.")
        default_probes = DEFAULT_TILE_PROBES if tiled else DEFAULT_PROBES
        probes = probe_set(default_probes if self.probes is None else self.probes)
        usual = TILE_EPSILON if tiled and probes.name not in PROBE_SETS else probes.epsilon
        epsilon = _amount(self.epsilon, usual, "ε")
        size_weight = _amount(self.size_weight, probes.size_weight, "The size weight")
        rounding = _amount(self.rounding, epsilon / _STEPS_IN_EPSILON, "The rounding")
        tile = _count(self.tile, TILE, "The tile size", LARGEST_TILE)
        colours = _count(self.colours, COLOURS, "The number of colours", MOST_COLOURS)
        shortlist = _count(self.shortlist, 1, "The shortlist", LONGEST_SHORTLIST)
        return Settings(
            method.name,
            probes.name if method.parts != "colours" else None,
            epsilon if method.uses_epsilon else None,
            size_weight if method.uses_size else None,
            tile if tiled else None,
            colours if method.parts == "colours" else None,
            rounding * (rounding >= _FINEST_ROUNDING) if tiled and method.uses_epsilon else None,
            bool(self.exact),
            None if self.shortlist is None else shortlist,
        )


def _amount(value: float | None, default: float, name: str) -> float:
    return default if value is None else checked_amount(value, name)


def _count(value: int | None, default: int, name: str, most: int) -> int:
    return default if value is None else checked_count(value, name, most)
