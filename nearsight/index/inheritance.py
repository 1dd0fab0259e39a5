"""Hand the labels and removals of files that are gone to the images that stand for them.

It works from the catalogue alone, so what one run leaves undone, the next one does.
"""

import posixpath
from collections import Counter
from dataclasses import dataclass

from nearsight.index import moves
from nearsight.index.edits import is_edit
from nearsight.index.moves import Pair
from nearsight.index_store import heirs, images, labels
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import UPLOADS, FileRow


@dataclass(frozen=True)
class Inheritance:
    """`pairs` were made. In each of `replaced`, another picture has a labelled one's place."""

    pairs: list[Pair]
    replaced: list[Pair]


def hand_on(store: CollectionStore, turn: int) -> Inheritance:
    """Pair by content, and by likeness where a file was edited in its place."""
    with store.session() as session:
        if not heirs.any_waiting(session):
            return Inheritance([], [])
    with store.session(write=True) as session:
        heirs.forget_spent(session)
        rivals, (_, copies) = heirs.by_place(session), heirs.by_content(session)
    known = {it.id for it in copies}
    edits = {
        new.id: (old, new)
        for old, new in rivals
        if new.id not in known and is_edit(store, old, new)
    }
    edited = {old.id for old, _ in edits.values()}
    with store.session(write=True) as session:
        pairs = settle(session, turn, list(edits.values()), [old for old, _ in rivals])
        living = {it.digest for it in images.with_digests(session, (o.digest for o, _ in rivals))}
    lost = [it for it in rivals if it[0].id not in edited and it[0].digest not in living]
    return Inheritance(pairs, [(old, new) for old, new in lost if old.label and not old.removed])


def settle(session: Session, turn: int, edits: list[Pair], looked_at: list[FileRow]) -> list[Pair]:
    """Make the `edits` and the pairs by content. Rows that stay wait for later turns only."""
    olds, news = heirs.by_content(session)
    ids = [it.id for it in [*olds, *looked_at, *(new for _, new in edits)]]
    now = images.with_ids(session, ids)  # Labelling and emptying go on during a run.
    pairs = [(now[old.id], now[new.id]) for old, new in edits if old.id in now]
    pairs = [(old, new) for old, new in pairs if new.label is None]
    used = {it.id for pair in pairs for it in pair}
    copies = Counter(it.digest for it in images.with_digests(session, (it.digest for it in news)))

    def fits(old: FileRow, new: FileRow) -> bool:
        if new.turn < old.turn or new.label not in (None, old.label):
            return False
        # A removed duplicate must not swallow a further copy of the picture that was kept.
        same_name = posixpath.basename(old.file) == posixpath.basename(new.file)
        likely = same_name or old.modified == new.modified or copies[new.digest] == 1
        return not old.removed or (likely and new.source != UPLOADS)

    olds, news = ([it for it in side if it.id not in used] for side in (olds, news))
    pairs += moves.pair(olds, news, fits)
    # A dropped source's rows stay, since it may be restored.
    spent = {old.id for old, _ in pairs if old.removed or old.trash is None}
    waiting = [it._replace(turn=turn + 1) for it in now.values() if it.gone and it.id not in spent]
    images.save(session, [*waiting, *(_heir(old, new) for old, new in pairs)])
    labels.share_history(session, [old.id for old, _ in pairs], [new.id for _, new in pairs])
    if spent:
        images.delete(session, spent)
    return pairs


def _heir(old: FileRow, new: FileRow) -> FileRow:
    new = new._replace(label=old.label)
    return new._replace(removed=True, trash=old.trash) if old.removed else new
