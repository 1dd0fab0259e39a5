import pytest

from nearsight import NearsightError, Settings


def test_defaults_follow_the_measure():
    assert Settings().resolved().probes == "perceptual"
    assert Settings("EMD", epsilon=3, tile=5).resolved() == Settings("emd", "perceptual")
    assert Settings("pmhd").resolved() == Settings("pmhd", colours=10)
    tiles = Settings("tile-nm", "norm-g,pal", 0.1, tile=10, rounding=0.01)
    assert Settings("tile-nm").resolved() == tiles == tiles.resolved()


def test_rounding_is_off_under_indiscernibility():
    assert Settings("tile-nm", epsilon=0).resolved().rounding == 0


def test_a_collections_defaults_apply_only_where_they_fit():
    defaults = Settings("tnm", "paper", 0.9).resolved()
    assert Settings().over(defaults) == defaults
    assert Settings("emd").over(defaults).resolved() == Settings("emd", "paper")
    assert Settings(probes="l,a").over(defaults).resolved() == Settings(probes="l,a").resolved()
    assert Settings(probes="Paper").over(defaults).resolved() == defaults
    assert Settings("tile-nm").over(defaults) == Settings("tile-nm")


@pytest.mark.parametrize(
    "bad",
    [
        *[{"epsilon": float("nan")}, {"epsilon": float("inf")}, {"tile": 0}, {"tile": 2.5}],
        *[{"colours": 999}, {"shortlist": 0}, {"shortlist": 5, "exact": True}, {"probes": ""}],
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(NearsightError):
        Settings(**bad).resolved()


def test_a_label_names_whatever_is_unusual():
    assert Settings("emd", "paper").resolved().label == "EMD, paper"
    unusual = Settings("tnm", "paper", 2, size_weight=9, shortlist=50).resolved()
    assert unusual.label == "tNM, paper, ε 2, size weight 9, shortlist 50"
