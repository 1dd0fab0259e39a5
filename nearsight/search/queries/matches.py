"""What words and a box under the subject probes share: each looks for one thing in an image."""

from nearsight.engine.matches import MatchScorer
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.signature import Signature
from nearsight.explanation.matches import MatchExplanation
from nearsight.explanation.side import Side
from nearsight.loading.snapshot import Snapshot
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.pictures import subject_side


def point_of(scorer: MatchScorer) -> Signature:
    """What a scorer looks for, as a signature of one point."""
    return Signature(scorer.vector[None], [1.0])


def explain_match(
    snapshot: Snapshot,
    scorer: MatchScorer,
    left: Side,
    other: PictureQuery,
    settings: ResolvedSettings,
    words: str | None = None,
) -> MatchExplanation:
    right, table = subject_side(snapshot, other, settings)
    match, whole = scorer.match(table), scorer.whole / (1 + scorer.whole)
    shares = match.fit / match.fit.sum()
    return MatchExplanation(
        left, right, settings, match.distance, words, shares, scorer.place(table), whole
    )
