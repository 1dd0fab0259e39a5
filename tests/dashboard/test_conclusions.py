"""What the pages single out is what the numbers single out."""

import re

import pytest

import nearsight as ns
from paging import cards, press, visit
from scenes import cutouts


def test_the_setting_that_is_offered_as_the_default_is_the_winner(pets):
    blind, seeing = pets.evaluate(measure="emd", probes=["height", "l,a,b"]).results
    assert seeing.map > blind.map
    press(visit("compare"), "Make")
    assert pets.defaults == seeing.settings


def test_the_worst_query_comes_first(pets):
    pets.set_category(["cats/0.png"], "dogs")
    pets.evaluate(measure="emd")
    shown = cards(visit("compare"))
    notes = [float(card["note"].removeprefix("score ")) for card in shown]
    assert (shown[0]["path"], notes) == ("cats/0.png", sorted(notes))


def test_each_measure_gives_its_own_share_of_the_most_disputed_part(pets):
    like, other = "cats/0.png", "cats/1.png"
    app = visit("explain", view="contrast", measure="tnm", against="emd", like=like, other=other)
    shown = re.fullmatch(r"tNM (.*)%\nEMD (.*)%", cutouts(app)[0]["label"])
    told = [float(it) / 100 for it in shown.groups()]
    [first, *_] = ns.disputes(*(pets.explain(like, other, measure=it) for it in ("tnm", "emd")))
    assert told == pytest.approx(first.shares, abs=0.0006)
