import operator
import random
import shutil
import subprocess
import sys

import pytest

import nearsight as ns
from photos import write_photos

TABLE = """filename;Artist;year;price;taken;box;keywords;set;split
a/0.png;Éva Turner;1890;12,5;2019-06-30 23:59;007;sea, Boats;Poster;train
a/1.png;TURNER;1901;1.200;2019-07;7;sea;Poster;test
a/b/0.png;Monet;n/a;9;2019;A10;;"Poster;Web";
ab/0.png;;1890;;2018-12-31;A9;boats and ships;;train
"""
A0, A1, B0, AB, TOP = "a/0.png", "a/1.png", "a/b/0.png", "ab/0.png", "0.png"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    write_photos(folder / "pictures", {"a": 2, "a/b": 1, "ab": 1, "": 1}, (48, 32))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(folder / "home"))
        report = ns.Collection.create("photos").index(folder / "pictures", labels=TABLE.encode())
    assert (report.labelled, report.label_problems, report.trash_item) == (4, [], None)
    return folder / "home"


@pytest.fixture
def photos(made, home):
    shutil.copytree(made, home, dirs_exist_ok=True)
    return ns.Collection.open("photos")


def paths(images):
    return [it.path for it in images]


def test_tests_mean_what_people_mean(photos):
    expected = {
        "artist=turner": [A1],
        "ARTIST ~ e\u0301va": [A0],
        'artist="Éva Turner"': [A0],
        "artist!=turner": [TOP, A0, B0, AB],
        "artist=": [TOP, AB],
        "artist!=": [A0, A1, B0],
        "artist<n": [B0],
        "year==1890": [A0, AB],
        "year>1890": [A1],
        "year=N/A": [B0],
        "price>=12,5": [A0, A1],
        "price=12.50": [A0],
        "price<10": [B0],
        "taken=2019": [A0, A1, B0],
        "taken<=2019-06": [A0, AB],
        "taken>2019-06": [A1],
        "taken<2019": [AB],
        "taken>=1 January 2019": [A0, A1, B0],
        "taken=30/6/2019": [A0],
        "box=007": [A0],
        "box>A9": [B0],
        "box<10": [A0, A1],
        "keywords=boats": [A0],
        "keywords~boats": [A0, AB],
        "keywords!=sea": [TOP, B0, AB],
        "set=poster": [A0, A1, B0],
        "set!=web": [TOP, A0, A1, AB],
        "split=train": [A0, AB],
        "folder=a": [A0, A1, B0],
        "folder=A\\b\\": [B0],
        "folder=": [TOP],
        "category=a": [A0, A1],
        "path~B/": [B0, AB],
        "width>48": [],
        "camera=Canon": [],
    }
    assert {it: paths(photos.images(where=it)) for it in expected} == expected
    assert photos.count(where=["set=Poster", ns.Where("year", "<", 1900)]) == 1


def test_a_bad_test_says_what_is_wrong(photos):
    photos.import_labels(b"file;made\na/0.png;03/04/2019")
    for test, words in {
        "painter=x": 'no field "painter"; it has path, .*Artist, box, made, price, year',
        "year": "is no test",
        "=3": "is no test",
        "year=>3": "no known operator",
        "year<": "needs a value",
        "year<soon": "holds numbers",
        "taken>31/02/2019": "holds dates",
        "price>1,200": "ambiguous: write 1200 or 1.2",
        "price>1.200": "ambiguous",
        "taken<03/04/2019": "ambiguous",
        "made<2020": '"03/04/2019" is ambiguous',
        3: "is no test",
    }.items():
        with pytest.raises(ns.NearsightError, match=words):
            photos.count(where=test)


def test_any_test_can_be_written_and_read_back():
    draw = random.Random(0)
    for _ in range(500):
        field, value = ("".join(draw.choices("a=<>~!\"' ", k=4)).strip() or "a" for _ in range(2))
        test = ns.Where(field, draw.choice(["=", "!=", "<", "<=", ">", ">=", "~"]), value)
        assert ns.Where.parse(str(test)) == test


def test_numbers_and_days_compare_as_pythons_do(photos):
    draw, images = random.Random(1), photos.images()
    numbers = {it.path: draw.randint(-20, 20) / 4 for it in images[1:]}
    days = {it: f"2019-0{draw.randint(1, 3)}-1{draw.randint(0, 2)}" for it in numbers}
    rows = "".join(f"{it},{numbers[it]},{days[it]}\n" for it in numbers)
    photos.import_labels(f"path,n,day\n{rows}".encode())
    relations = {"=": "eq", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
    for field, values in ("n", numbers), ("day", days):
        for sign, name in relations.items():
            for asked in values.values():
                right = [it for it in values if getattr(operator, name)(values[it], asked)]
                assert paths(photos.images(where=f"{field}{sign}{asked}")) == right


def test_sorting_puts_what_is_missing_last(photos):
    assert paths(photos.images(sort="price")) == [B0, A0, A1, TOP, AB]
    assert paths(photos.images(sort="-year")) == [A1, A0, AB, B0, TOP]
    assert paths(photos.images(sort="-taken", where="folder=a", stop=2)) == [A1, A0]
    assert paths(photos.images(sort="Box", start=2)) == [AB, B0, TOP]


def test_text_is_found_in_any_field(photos):
    assert paths(photos.images(text="turner BOATS")) == [A0]
    assert paths(photos.images(text="1890 ab/")) == [AB]
    assert photos.count(text="web") == 1


def test_fields_are_listed_with_their_ranges_and_values(photos):
    found = {it.name: (it.kind, it.count, it.low, it.high) for it in photos.fields()}
    assert found["price"] == ("number", 3, 9, 1200)
    assert found["taken"] == ("date", 4, "2018-12-31", "2019-07")
    assert (found["box"], "camera" in found) == (("text", 4, None, None), False)
    assert photos.field_values("folder") == {"a": 3, "a/b": 1, "ab": 1}
    assert photos.field_values("keywords", 1) == {"sea": 2}
    assert photos.image(B0).fields == {
        "path": B0,
        "folder": "a/b",
        "category": "a/b",
        "width": 48,
        "height": 32,
        "taken": "2019",
        "set": ["Poster", "Web"],
        "Artist": "Monet",
        "box": "A10",
        "price": 9,
        "year": "n/a",
    }


def test_a_filtered_search_and_map_are_part_of_the_whole(photos):
    whole, some = (photos.search(A0, measure="emd", where=it) for it in ((), "split=train"))
    assert some.hits == [it for it in whole.hits if it.path in (A0, AB)]
    assert some.to_dict()["hits"][0]["fields"]["price"] == 12.5
    whole, some = photos.layout(), photos.layout(where="split=train")
    assert (some.paths, some.points.tolist()) == ([A0, AB], whole.points[[1, 4]].tolist())


def test_so_it_is_in_a_collection_too_large_to_stay_in_memory(photos, monkeypatch):
    whole = photos.search(A0, measure="emd").hits
    monkeypatch.setattr("nearsight.loading.pieces.EXACT_UP_TO", 3)
    for test in "split=train", "folder=a", "year=1901", "split=train", "year!=1901":
        right = [it for it in whole if it.image in photos.images(where=test)]
        assert photos.search(A0, measure="emd", where=test, top=2).hits == right[:2]
        assert photos.search(A0, measure="emd", where=test, shortlist=4, top=4).hits == right


def test_the_labels_file_gives_another_collection_the_same_fields(photos, made):
    photos.set_field(TOP, "keywords", ["Smith, J."])
    photos.set_field(TOP, "price", 1.234)
    photos.set_field(TOP, "note", "=1+1")
    other = ns.Collection.create("other")
    assert other.index(made.parent / "pictures", labels=photos.labels_csv()).label_problems == []
    assert [it.fields for it in other] == [it.fields for it in photos]


def test_filtering_does_not_wait_for_pandas(photos):
    code = """if True:
        import sys, nearsight as ns
        photos = ns.Collection.open("photos")
        [image] = photos.images(where=["taken=2019", "year<1900", "set=poster"], text="sea")
        sys.exit(image.fields["year"] != 1890 or "pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
