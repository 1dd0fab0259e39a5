"""Hand the labels, fields and removals of files that are gone to the images that stand for them.

It works from the catalogue alone, so what one run leaves undone, the next one does.
"""

import posixpath
from collections import Counter
from dataclasses import dataclass

from nearsight.files.folders import Skipped
from nearsight.index import moves
from nearsight.index.edits import is_edit
from nearsight.index.moves import Pair
from nearsight.index_store import fields, heirs, images, labels, problems
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import SEEN_GONE, UPLOADS, FileRow
from nearsight.index_store.problems import Problem

_REPLACED = 'Another picture has this name now. The label "{}" waits for the one that had it.'
_OUTVOTED = 'It keeps its label. A copy that is gone had the label "{}", which waits for it.'
_OTHER_VALUE = 'It keeps its own "{}". A copy that is gone had another, which waits for it.'
_TAKEN_FOR_EDIT = "It looks like an edit of the removed picture that had this name, so is left out."


@dataclass(frozen=True)
class Inheritance:
    """`pairs` were made. `waiting` tells of labels that found no heir."""

    pairs: list[Pair]
    waiting: list[Skipped]

    def left_out(self) -> list[tuple[int, Skipped]]:
        """With their sources, the files that were removed on their likeness alone."""
        alike = [new for old, new in self.pairs if old.removed and old.digest != new.digest]
        return [(it.source, Skipped(it.path, _TAKEN_FOR_EDIT)) for it in alike]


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
        if new.id not in known and old.changed != SEEN_GONE and is_edit(store, old, new)
    }
    edited = {old.id for old, _ in edits.values()}
    with store.session(write=True) as session:
        pairs = settle(session, turn, list(edits.values()), [old for old, _ in rivals])
        olds, news = heirs.just_orphaned(session)
        pairs += (late := moves.pair(olds, [it for it in news if it.label is None]))
        _bequeath(session, late, {old.id for old, _ in late})
        heirs_of, paired = {it.digest: it for it in news}, {old.id for old, _ in late}
        _hand_on_fields(session, [(it, heirs_of[it.digest]) for it in olds if it.id not in paired])
        living = {it.digest for it in images.with_digests(session, (o.digest for o, _ in rivals))}
        lost = {
            old.id: (new.path, _REPLACED.format(old.label))
            for old, new in rivals
            if old.label and not old.removed and old.id not in edited and old.digest not in living
        }
        lost |= outvoted(session, olds)
        problems.add_of_waiting(session, lost)
        heirs.mark_seen(session)
    return Inheritance(pairs, [Skipped(*it) for it in lost.values()])


def outvoted(session: Session, olds: list[FileRow]) -> dict[int, Problem]:
    """By id, those of these rows whose content lives on under other labels only."""
    copies = images.with_digests(session, (it.digest for it in olds))
    worn, paths = {(it.digest, it.label) for it in copies}, {it.digest: it.path for it in copies}
    return {
        it.id: (paths[it.digest], _OUTVOTED.format(it.label))
        for it in olds
        if it.label and not it.removed and it.digest in paths and (it.digest, it.label) not in worn
    }


def settle(
    session: Session,
    turn: int,
    edits: list[Pair],
    looked_at: list[FileRow],
    item: str | None = None,
) -> list[Pair]:
    """Make the `edits` and the pairs by content. Rows that stay wait for later turns only.

    Restoring the trash `item` will take away the fields that are inherited.
    """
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
    images.save(session, waiting)
    _bequeath(session, pairs, spent, item)
    return pairs


def _bequeath(
    session: Session, pairs: list[Pair], spent: set[int], item: str | None = None
) -> None:
    images.save(session, [_heir(old, new) for old, new in pairs])
    outvoted = _hand_on_fields(session, pairs, item)
    labels.share_history(session, [old.id for old, _ in pairs], [new.id for _, new in pairs])
    if waiting := [old for old, _ in pairs if old.id in spent & outvoted and not old.removed]:
        later = images.next_turn(session)
        images.save(session, [it._replace(turn=later) for it in waiting])
    if spent := spent - {it.id for it in waiting}:
        images.delete(session, spent)


def _hand_on_fields(session: Session, pairs: list[Pair], item: str | None = None) -> set[int]:
    """Returns the ids of the rows whose heirs have other values of their own, and lists those."""
    clashes = fields.inherit(session, [(old.id, new.id) for old, new in pairs], item)
    paths = {old.id: new.path for old, new in pairs}
    found = {at: (paths[at], _OTHER_VALUE.format(field)) for at, field in clashes.items()}
    problems.add_of_waiting(session, found)
    return set(clashes)


def _heir(old: FileRow, new: FileRow) -> FileRow:
    new = new._replace(label=old.label)
    return new._replace(removed=True, trash=old.trash) if old.removed else new
