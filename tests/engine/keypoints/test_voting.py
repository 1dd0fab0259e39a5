import numpy as np
import pytest

from nearsight.engine.keypoints.detection import find_keypoints
from nearsight.engine.keypoints.vocabulary import CENTRES, vocabulary
from nearsight.engine.keypoints.voting import PROBED, Ballots, Probes, VotingIndex, count_votes
from things import poster, snapshot_of


@pytest.fixture(scope="module")
def pictures():
    return [find_keypoints(poster(seed, (160, 120))) for seed in range(12)]


@pytest.fixture(scope="module")
def probes():
    return Probes.of(find_keypoints(snapshot_of(poster(7, (160, 120))[:, ::-1].copy())))


def test_the_index_finds_what_comparing_every_pair_of_points_does(pictures, probes):
    centres, planes = vocabulary().centres, vocabulary().planes
    expected = []
    for number, picture in enumerate(pictures):
        halves = np.hsplit(picture.descriptors, 2)
        first, second = (
            np.linalg.norm(it[:, None] - at, axis=2).argmin(axis=1)
            for it, at in zip(halves, centres, strict=True)
        )
        sides = (
            picture.descriptors - np.hstack([centres[0][first], centres[1][second]])
        ) @ planes.T > 0
        asked, stored = np.nonzero(probes.words[:, None] == first * CENTRES + second)
        bits = (np.unpackbits(probes.signatures, axis=1)[asked] != sides[stored]).sum(axis=1)
        expected += [(at, number, far) for at, far in zip(asked, bits, strict=True) if far <= 21]
    found = VotingIndex.of(pictures).search(probes, len(pictures))
    assert len(expected) > 50
    assert sorted(zip(*found[:3], strict=True)) == sorted(expected)


def test_a_point_is_first_looked_for_under_its_own_word(pictures):
    found = VotingIndex.of(pictures[:1]).search(Probes.of(pictures[0]), 1)
    exact = found.probes[found.bits == 0]
    assert set(range(0, len(pictures[0]) * PROBED, PROBED)) <= set(exact)


def test_the_picture_in_a_mirrored_view_gets_by_far_the_most_votes(pictures, probes):
    votes = count_votes(probes, VotingIndex.of(pictures).search(probes, len(pictures)))
    second, best = np.argsort(votes.scores)[-2:]
    assert (votes.pictures[best], votes.mirrored[best]) == (7, True)
    assert votes.scores[best] > 4 * votes.scores[second]


def test_votes_do_not_depend_on_how_pictures_are_shared_out_or_saved(pictures, probes):
    whole, parts = VotingIndex.of(pictures).search(probes, 12), []
    for numbers in np.array_split(np.random.default_rng(0).permutation(12), 3):
        saved = VotingIndex.of([pictures[it] for it in numbers]).to_bytes()
        found = VotingIndex.from_bytes(saved).search(probes, 12)
        parts.append(found._replace(pictures=numbers[found.pictures]))
    for ours, theirs in zip(
        count_votes(probes, whole), count_votes(probes, Ballots.join(parts)), strict=True
    ):
        assert (ours == theirs).all()


def test_blank_pictures_neither_vote_nor_get_votes(pictures, probes):
    blank = find_keypoints(np.zeros((50, 50), np.uint8))
    for stored, asked in ([blank], probes), (pictures, Probes.of(blank)):
        assert len(count_votes(asked, VotingIndex.of(stored).search(asked, 1)).pictures) == 0
