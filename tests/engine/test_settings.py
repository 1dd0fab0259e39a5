import pytest

from nearsight import NearsightError, ResolvedSettings, Settings


def test_defaults_follow_the_measure():
    assert Settings().resolved().probes == "perceptual"
    assert Settings("EMD", epsilon=3, tile=5).resolved() == ResolvedSettings("emd", "perceptual")
    assert Settings("pmhd").resolved() == ResolvedSettings("pmhd", colours=10)
    tiles = ResolvedSettings("tile-nm", "norm-g,pal", 0.1, tile=10, rounding=0.01)
    assert Settings("tile-nm").resolved() == tiles == tiles.resolved()


def test_rounding_is_off_under_indiscernibility():
    assert Settings("tile-nm", epsilon=0).resolved().rounding == 0


def test_a_collections_defaults_apply_only_where_they_fit():
    defaults = Settings("tnm", "paper", 0.9).resolved()
    assert Settings().resolved(defaults) == defaults
    assert Settings("emd").resolved(defaults) == ResolvedSettings("emd", "paper")
    assert Settings(probes="l,a").resolved(defaults) == Settings(probes="l,a").resolved()
    assert Settings(probes="Paper").resolved(defaults) == defaults
    assert Settings("tile-nm").resolved(defaults) == Settings("tile-nm").resolved()


def test_a_new_epsilon_brings_its_own_rounding():
    defaults = Settings("tile-nm", epsilon=0.2, rounding=0.05).resolved()
    assert Settings(tile=5).resolved(defaults).rounding == 0.05
    assert Settings(epsilon=0.3).resolved(defaults).rounding == pytest.approx(0.03)


def test_a_default_reranker_is_inherited_unless_it_is_turned_off_or_exactness_is_asked_for():
    defaults = Settings.of(diffuse=True).resolved()
    asks = {}, {"measure": "pmhd"}, {"diffuse": False}, {"exact": True}
    found = [Settings.of(**it).resolved(defaults).rerank for it in asks]
    assert found == ["diffusion", "diffusion", "", ""]


def test_keywords_go_over_whole_settings():
    whole = Settings("tnm", "paper", 0.9, shortlist=5)
    assert Settings.of(settings=whole, measure="emd") == Settings("emd", "paper", 0.9, shortlist=5)
    assert Settings.of(settings=whole, probes=["l", "a"], exact=True) == Settings(
        "tnm", "l,a", exact=True
    )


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
