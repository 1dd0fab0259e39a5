"""What a kind of query must provide for the stages of a search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nearsight.engine.arrays import Indices
from nearsight.engine.batch import Batch
from nearsight.engine.ranking import Scorer
from nearsight.engine.segmentation.bounds import Place
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.explanation.base import Explanation
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister

__all__ = ["Example", "Place", "QueryKind"]


@dataclass(frozen=True)
class Example:
    """A query, described. `position` is its picture's place, if that is in the collection."""

    scorer: Scorer
    signatures: Batch  # Its candidates are the images nearest to any of these.
    position: int | None
    query: Any = None  # As it was given.
    locate: Callable[[Indices], Sequence[Place | None]] | None = None  # Where it is in some images.


@dataclass(frozen=True)
class QueryKind:
    """`settings` resolves what was asked, given the collection's defaults and the queries.

    `explain_example` is given the wanted examples, which of them to explain, and the other image.
    """

    settings: Callable[[Settings, ResolvedSettings, Sequence[Any]], ResolvedSettings]
    describe: Callable[[View, Sequence[Any]], list[Example]]
    shortlister: Callable[[View], Shortlister]
    explain_example: Callable[[Snapshot, Sequence[Any], int, Any, ResolvedSettings], Explanation]
    symmetric: bool = False  # Under a symmetric measure, query and image can change places.
