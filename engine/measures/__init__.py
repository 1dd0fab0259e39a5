"""The measures, by name. A new one is a module and a row here."""

from nearsight.engine.measures.emd import EMD
from nearsight.engine.measures.hausdorff import HAUSDORFF
from nearsight.engine.measures.irm import IRM
from nearsight.engine.measures.measure import Measure
from nearsight.engine.measures.pmhd import PMHD
from nearsight.engine.measures.soft_tnm import SOFT_TNM
from nearsight.engine.measures.tile_hausdorff import TILE_HAUSDORFF
from nearsight.engine.measures.tile_nm import TILE_NM
from nearsight.engine.measures.tnm import TNM

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in [TNM, EMD, IRM, SOFT_TNM, TILE_NM, TILE_HAUSDORFF, HAUSDORFF, PMHD]
}
