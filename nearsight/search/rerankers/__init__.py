"""What can re-order results, by name. A new reranker is a module and a row here."""

from nearsight.engine.settings import Settings
from nearsight.errors import NearsightError
from nearsight.search.rerankers.diffusion import DIFFUSION
from nearsight.search.rerankers.feedback import FEEDBACK
from nearsight.search.rerankers.geometry import GEOMETRY
from nearsight.search.rerankers.neighbours import NEIGHBOURS
from nearsight.search.rerankers.reranker import Reranker

RERANKERS: dict[str, Reranker] = {it.name: it for it in [NEIGHBOURS, DIFFUSION, GEOMETRY]}


def rerankers_for(settings: Settings, examples: int = 1) -> list[Reranker]:
    """Feedback if there are several examples, then those that the settings name."""
    for name in settings.rerankers:
        if name not in RERANKERS:
            raise NearsightError(f'"{name}" is not a reranker; use {", ".join(RERANKERS)}.')
    return [FEEDBACK] * (examples > 1) + [RERANKERS[name] for name in settings.rerankers]
