"""Commands print the right numbers under the right headings, for the settings that were given."""

import re

import pytest

import nearsight as ns
from photos import write_photos
from scoring import made_up


def test_each_column_of_an_evaluation_holds_what_its_heading_names(run, monkeypatch):
    evaluation, _ = made_up("emd", "irm")
    ns.Collection.create("p")
    monkeypatch.setattr(ns.Collection, "evaluate", lambda *_, **__: evaluation)
    overall, by_category = (
        [re.split(" {2,}", line) for line in table.splitlines()]
        for table in run("evaluate -c p").out.split("\n\n")[:2]
    )
    headings, *rows = overall
    for place, scores in enumerate(reversed(evaluation.results)):
        shown = dict(zip(headings, rows[place], strict=True))
        assert shown["Settings"] == by_category[0][place + 1] == scores.settings.label
        numbers = [shown["mAP"], shown["P@10"], shown["P@20"], *shown["95% interval"].split(" to ")]
        right = [scores.map, scores.p_at_10, scores.p_at_20, *scores.interval]
        assert list(map(float, numbers)) == pytest.approx(right, abs=0.0006)
        assert float(shown["ms a query"]) == 100
        assert {row[0]: float(row[place + 1]) for row in by_category[1:]} == pytest.approx(
            {name: it.map for name, it in scores.categories.items()}, abs=0.0006
        )


@pytest.mark.parametrize(
    "asked",
    [
        {"probes": "paper", "epsilon": 0.3, "size_weight": 2},
        {"measure": "tile-nm", "tile": 12, "rounding": 0.02},
        {"measure": "pmhd", "colours": 4},
    ],
    ids=str,
)
def test_every_option_reaches_its_own_setting(run, asked):
    write_photos("photos", {"cats": 2}, (48, 32))
    run("index photos -c p")
    options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in asked.items())
    right = asked.items()
    assert (
        run(f"compare photos/cats/0.png photos/cats/1.png {options} --json").json.items() >= right
    )
    assert run(f"search cats/0.png -c p {options} --json").json.items() >= right
    assert run(f"evaluate -c p {options} --json").json["results"][0].items() >= right
