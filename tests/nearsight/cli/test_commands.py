import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import nearsight as ns
from photos import png, write_photos


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_photos(folder / "photos", {"cats": 3, "dogs": 2})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(folder / "home"))
        ns.Collection.create("p").index(folder / "photos")
    return folder


@pytest.fixture
def indexed(prepared, home, tmp_path):
    """The collection "p", and a copy of its folder in the working directory."""
    shutil.copytree(prepared / "home", home, dirs_exist_ok=True)
    shutil.copytree(prepared / "photos", tmp_path / "photos")


def test_the_version_is_the_installed_one(run):
    assert run("--version") == (0, f"Nearsight {version('nearsight')}\n", "")


def categories(run, name="c"):
    Path("query.png").write_bytes(png(0))
    hits = run(f"search query.png -c {name} --json").json["hits"]
    return {hit["path"]: hit["category"] for hit in hits}


def test_index_list_and_remove(run, home):
    files = write_photos("photos", {"cats": 2})
    Path("photos/bad.jpg").touch()
    skipped = [{"path": "bad.jpg", "reason": "The file is empty."}]
    first = run("index photos --collection c --json")
    assert first.json.items() >= {"added": 2, "unchanged": 0, "skipped": skipped}.items()
    assert "Indexing: 3 of 3" in first.err
    again = run("index -c c")
    assert again.out == "0 added, 2 unchanged, 1 skipped\n"
    assert "Skipped: bad.jpg: The file is empty." in again.err
    assert run("list --json").json["collections"][0].items() >= {"name": "c", "images": 2}.items()
    assert run("remove c") == (0, 'Removed "c".\n', "")
    assert run("list --json").json == {"collections": []}
    assert all(map(Path.exists, files))
    run("trash --empty")
    assert not list(home.glob("collections/*"))


def test_several_sources_lend_their_names(run):
    write_photos("one", {"cats": 1, "": 1})
    write_photos("wrapped/w", {"dogs": 1})
    shutil.make_archive("two", "zip", "wrapped")
    Path("loose.png").write_bytes(png(5))
    assert run("index one/ two.zip loose.png ./one -c c --json").json["added"] == 4
    assert categories(run) == {
        "one/cats/0.png": "one/cats",
        "one/0.png": "one",
        "two/dogs/0.png": "two/dogs",
        "loose.png": None,
    }
    run("index two.zip -c alone")
    assert categories(run, "alone") == {"dogs/0.png": "dogs"}


def test_a_labels_file_outranks_folders_and_is_kept(run):
    write_photos("photos", {"cats": 2})
    Path("labels.csv").write_text("Path;Category\ncats\\0.png;lions\nlost.png;dogs\n")
    assert "lost.png: Line 3 matches no image" in run("index photos -c c --labels labels.csv").err
    run("index photos -c c")
    assert categories(run) == {"cats/0.png": "lions", "cats/1.png": "cats"}


def test_a_labels_file_that_labels_nothing_says_so(run, indexed):
    Path("labels.csv").write_text("path,category\ncats/0.png,\n")
    assert run("index -c p --labels labels.csv").out == "0 added, 5 unchanged, 0 labelled\n"


def test_an_empty_folder_gives_an_empty_collection(run):
    Path("empty").mkdir()
    assert run("index empty -c c") == (0, "0 added\n", "No pictures were found.\n")
    assert categories(run) == {}
    assert run("search query.png -c c --box 0,0,50,50 --json").json["hits"] == []
    assert run("duplicates -c c --json").json == {"groups": []}
    assert run("evaluate -c c").code == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows forbids these names")
def test_odd_names_stay_text(run, home):
    category, name = "[red]猫 🐈'; DROP TABLE images; $me \x1b[2J", '../it\'s "$me"/[b]'
    write_photos("photos", {category: 2})
    assert run("index photos --json -c", name).json["added"] == 2
    hits = run("search --json", f"{category}/1.png", "--category", category, "-c", name).json
    assert [hit["path"] for hit in hits["hits"]] == [f"{category}/1.png", f"{category}/0.png"]
    assert category.replace("\x1b", "\\x1b") in run("evaluate -c", name).out
    assert name in run("list").out
    assert not list(home.parent.glob("it's*"))


def test_search_and_compare_agree(run, indexed):
    found = run("search photos/cats/1.png -c p --measure emd --top 3 --json").json
    first, second, third = found["hits"]
    assert first.items() >= {"path": "cats/1.png", "category": "cats", "distance": 0}.items()
    assert (found["exact"], third["category"]) == (True, "cats")
    pair = run(f"compare photos/cats/1.png photos/{second['path']} --measure emd --json").json
    assert (pair["measure"], pair["exact"]) == ("emd", True)
    assert pair["distance"] == pytest.approx(second["distance"])
    table = run("search cats/1.png -c p --top 1").out.splitlines()
    assert table[1].split() == ["1", "0.0000", "cats", "cats/1.png"]


@pytest.mark.parametrize("option", ["--shortlist 3", "--diffuse"])
def test_inexact_results_say_so(run, indexed, option):
    assert run(f"search cats/0.png -c p {option} --json").json["exact"] is False
    assert "not exact" in run(f"search cats/0.png -c p {option}").err
    assert run(f"evaluate -c p {option} --json").json["results"][0]["exact"] is False


def test_evaluate_gives_a_result_for_each_combination(run, indexed):
    line = "evaluate -c p --measure tnm --measure emd --epsilon 0.4 --epsilon 0.8 --probes paper"
    results = run(f"{line} --json --export all.json").json["results"]
    assert [(it["measure"], it["probes"], it["epsilon"], it["exact"]) for it in results] == [
        ("tnm", "paper", 0.4, True),
        ("tnm", "paper", 0.8, True),
        ("emd", "paper", None, True),
    ]
    emd = results[2]
    assert (emd["map"], emd["categories"]["dogs"]["map"]) == (1, 1)
    assert emd["p_at_20"] == pytest.approx((3 * 2 + 2 * 1) / 5 / 4)
    assert json.loads(Path("all.json").read_text())["results"][2]["map"] == 1
    assert "The best of its sweep is" in run(f"{line} --queries 4 --export all.csv").out
    assert len(Path("all.csv").read_bytes().splitlines()) == 1 + 3 * 3


def test_duplicates_are_grouped(run):
    write_photos("photos", {"cats": 1, "dogs": 1})
    shutil.copy("photos/cats/0.png", "photos/copy.png")
    run("index photos -c c")
    assert run("duplicates -c c --json").json == {"groups": [["cats/0.png", "copy.png"]]}
    assert run("duplicates -c c").out.count("96×64") == 2


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("index nowhere -c new", "nowhere"),
        ("index '' -c new", "path"),
        ("index bad.zip -c new", "bad.zip"),
        ("index photos -c ' '", "name"),
        ("index photos -c '\udcff'", "name"),
        ("index -c new", "new"),
        ("index photos -c new --labels ~nobody-here/x.csv", "x.csv"),
        ("index photos -c new --labels photos", "photos"),
        ("index photos -c new --labels photos/cats/0.png", "UTF-8"),
        ("index photos -c new --probes nonsense", "nonsense"),
        ("index photos -c new --scheduler nonsense://", "nonsense"),
        ("search cats/0.png -c other", '"p"'),
        ("search lost.png -c p", "lost.png"),
        ("search '\udcff.png' -c p", "png"),
        ("search photos -c p", "photos"),
        ("search bad.zip -c p", "bad.zip"),
        ("search cats/0.png -c p --unlike lost.png", "lost.png"),
        ("search cats/0.png -c p --measure nonsense", "emd"),
        ("search cats/0.png -c p --epsilon nan", "ε"),
        ("search cats/0.png -c p --top 0", "results"),
        ("search cats/0.png -c p --category birds", "birds"),
        ("search cats/0.png -c p --box 500,500,5,5", "box"),
        ("search cats/0.png -c p --box nan,0,5,inf", "box"),
        ("compare photos/cats/0.png lost.png", "lost.png"),
        ("compare photos/cats/0.png photos/cats/1.png --measure tile-nm --tile 0", "tile"),
        ("evaluate -c p --queries 0", "queries"),
        ("evaluate -c p --epsilon -1", "ε"),
        ("evaluate -c p --export nowhere/scores.csv", "nowhere"),
        ("duplicates -c other", "other"),
        ("remove other", "other"),
    ],
    ids=ascii,
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(run, indexed, line, named):
    Path("bad.zip").write_text("Not an archive.")
    code, out, err = run(f"{line} --json")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert named in err
    assert [(it["name"], it["images"]) for it in run("list --json").json["collections"]] == [
        ("p", 5)
    ]


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        "index photos",
        "search -c p",
        "search a.png -c p --top many",
        "search a.png -c p --box 1,2,3",
        "search a.png -c p --exact --shortlist 5",
        "evaluate -c p --exact --shortlist 5",
        "evaluate -c p --export scores.xlsx",
        "compare a.png",
    ],
)
def test_wrong_usage_exits_with_2(run, line):
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert "Usage:" in err


def test_a_home_that_cannot_be_made_is_named(run, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("NEARSIGHT_HOME", "file")
    code, _, err = run("list")
    assert (code, "file cannot be used" in err) == (1, True)


@pytest.mark.parametrize(
    ("line", "slow"),
    [
        ("--help", {"numpy", "duckdb", "PIL", "streamlit"}),
        ("search cats/0.png -c p", {"pandas", "sklearn", "streamlit", "distributed", "torch"}),
    ],
)
def test_commands_import_no_more_than_they_need(indexed, line, slow):
    command = [sys.executable, "-X", "importtime", "-m", "nearsight", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert imported & {"typer", *slow} == {"typer"}
