"""Gather copies about the one to keep. Each member is checked against that one itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from nearsight.duplicates.candidates import Candidates
from nearsight.duplicates.originals import Originals, OutOfReach
from nearsight.duplicates.verdicts import Judge
from nearsight.engine.arrays import Indices
from nearsight.engine.copies.matching import Match
from nearsight.engine.threads import spread

ContentPair = tuple[int, int]

_AT_A_TIME = 32  # Fixed, since the pairs that are passed over must not depend on the cores.
_OFTEN = 0.02  # A few such pairs among many photos are no reason to read them all.
_MOST_MOVES = 4  # One that its new leader sets free can move again, but the rounds must end.
_CLEARLY_WORSE = 1.3  # A copy that fits a second picture no worse than this may be of either.


class Grouping:
    """Each round compares likely pairs among the leaders, until none gives way to another.

    So a few neighbours for each picture are enough to gather a group of any size.
    """

    def __init__(self, originals: Originals) -> None:
        self._originals, self._judge = originals, Judge(originals)
        self._candidates = Candidates(originals)
        self._leading = self._candidates.outlined.copy()
        self._members: dict[int, list[int]] = defaultdict(list)
        # For each content, the misfit of every other that was found to show all that it does.
        self._covered_by: dict[int, dict[int, float]] = defaultdict(dict)
        self._paired = DisjointSet()  # Joined by the pairs that were likely, copies or not.
        self._moves: Counter[int] = Counter()
        self._unsettled: set[int] = set()  # Those that look for copies again in the next round.

    def groups(self) -> dict[int, list[int]]:
        """The members that each leader has."""
        self._settle(np.arange(len(self._leading)), closely=False)
        self._settle(self._puzzles(), closely=True)
        return {
            leader: [it for it in members if not self._fits_another(it, leader)]
            for leader, members in self._members.items()
        }

    def _puzzles(self) -> Indices:
        """Look-alikes that thumbnails often fail to tell apart, so that some may hide a copy."""
        puzzling = self._judge.puzzling
        hard = (it for it in self._paired.subsets() if len(it & puzzling) > 2 + _OFTEN * len(it))
        return np.array(sorted(filter(self._originals.is_here, chain(*hard))), np.int64)

    def _settle(self, contents: Indices, closely: bool) -> None:
        asking = contents[self._leading[contents]]
        while len(asking):
            self._unsettled.clear()
            among = np.union1d(asking, contents[self._leading[contents]])
            pairs = self._candidates.pairs(asking, among, closely)
            for first, second in pairs:
                self._paired.add(first)
                self._paired.add(second)
                self._paired.merge(first, second)
            self._gather(self._better_ones(pairs))
            asking = np.array(sorted(it for it in self._unsettled if self._leading[it]), np.int64)

    def _verdict(self, pair: ContentPair) -> Match | None:
        try:
            found = self._judge.verdict(*pair)
        except OutOfReach:
            for content, other in pair, pair[::-1]:
                if self._leading[content] and not self._originals.is_here(content):
                    self._leading[content] = False
                    self._unsettled.add(other)  # It may have stood before a copy that is here.
            return None
        for k in 0, 1:
            if found and found.covers[k]:
                self._covered_by[pair[1 - k]][pair[k]] = found.misfit
        return found

    def _better_ones(self, pairs: Sequence[ContentPair]) -> dict[int, int]:
        """For each content that should give way, the one that fits it best. No path is a loop."""
        linked = DisjointSet({content for pair in pairs for content in pair})
        offers = defaultdict(list)
        for start in range(0, len(pairs), _AT_A_TIME):
            some = [it for it in pairs[start : start + _AT_A_TIME] if not linked.connected(*it)]
            for pair, found in zip(some, spread(self._verdict, some), strict=True):
                if found and linked.merge(*pair):
                    kept = self._to_keep(pair, found)
                    offers[pair[1 - kept]].append((found.misfit, pair[kept]))
            self._originals.report("Comparing", min(start + _AT_A_TIME, len(pairs)), len(pairs))
        return {content: min(offered)[1] for content, offered in offers.items()}

    def _to_keep(self, pair: ContentPair, found: Match) -> int:
        def fault(k: int) -> tuple[object, ...]:
            standing = self._originals.best(pair[k])[0]
            return not found.covers[k], standing.is_link, found.source != k, standing

        return min((0, 1), key=fault)

    def _gather(self, better: dict[int, int]) -> None:
        """Move each content and its members to the best one that it leads to, if they fit that."""

        def best(content: int) -> int:
            while content in better:
                content = better[content]
            return content

        movers = [it for it in sorted(better) if self._moves[it] < _MOST_MOVES]
        moves = self._fitting([(best(it), it) for it in movers])
        self._moves.update(it for _, it in moves)
        followers = []
        for leader, old in moves:
            for member in self._members.pop(old, []):
                if self._covered_by[old][leader]:
                    followers.append((leader, member))
                else:  # The two have equal pixels, so it has been checked against these.
                    self._members[leader].append(member)
                    self._covered_by[member][leader] = self._covered_by[member][old]
        self._leading[[it for _, it in followers]] = True
        for leader, member in moves + self._fitting(followers):
            self._members[leader].append(member)
            self._leading[member] = False
        if moves:
            self._unsettled.update(better, better.values(), (it for _, it in followers))

    def _fitting(self, moves: list[ContentPair]) -> list[ContentPair]:
        found = self._originals.each("Checking copies", self._verdict, moves)
        return [move for move, it in zip(moves, found, strict=True) if it and it.covers[0]]

    def _fits_another(self, member: int, leader: int) -> bool:
        """Whether it lacks the very detail in which its leader differs from another picture."""
        misfits = self._covered_by[member]
        return any(
            self._leading[other]
            and other != leader
            and misfit <= _CLEARLY_WORSE * misfits[leader]
            and not self._verdict((leader, other))
            for other, misfit in list(misfits.items())
        )
