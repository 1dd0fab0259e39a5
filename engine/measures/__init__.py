"""The measures, by name. A new one is a module and a row here."""

from engine.measures.emd import EMD
from engine.measures.hausdorff import HAUSDORFF, TILE_HAUSDORFF
from engine.measures.irm import IRM
from engine.measures.measure import Measure
from engine.measures.nearness import TILE_NM, TNM
from engine.measures.pmhd import PMHD
from engine.measures.soft import SOFT_TNM

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in [TNM, EMD, IRM, SOFT_TNM, TILE_NM, TILE_HAUSDORFF, HAUSDORFF, PMHD]
}
