import io
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from PIL import Image

import nearsight as ns
from nearsight.engine.shortlist.faiss_index import SketchIndex
from nearsight.loading import pieces
from nearsight.search import candidates
from photos import photo, png, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path, {"a": 6, "b": 6, "c": 6})
    return tmp_path


def paths(result):
    return [hit.path for hit in result.hits]


@pytest.mark.parametrize("measure", ns.MEASURES)
def test_hits_are_the_nearest_by_the_distance_of_each_pair(photos, folder, measure):
    query = photo(99, kind=1)
    right = {it.path: ns.distance(query, it.file, measure) for it in photos.images()}
    result = photos.search(query, measure=measure, top=5)
    assert result.exact
    assert [hit.distance for hit in result.hits] == sorted(right.values())[:5]
    assert all(hit.distance == right[hit.path] for hit in result.hits)


def test_every_form_of_a_query_gives_one_result(photos, folder):
    file = folder / "b" / "2.png"
    forms = [str(file), file.read_bytes(), "b/2.png"]
    right = photos.search(file)
    assert (right.hits[0].path, right.hits[0].category, right.hits[0].distance) == (
        "b/2.png",
        "b",
        0,
    )
    for form in [*forms, photos.image("b/2.png")]:
        assert photos.search(form) == right
    plain = photos.search(file, measure="tnm")
    assert photos.search(ns.signature(file)) == plain
    for pixels in Image.open(file), photo(2, 1):  # They are not known to be that file.
        assert photos.search(pixels, measure="tnm") == plain
        assert photos.search(pixels).hits[0].path == "b/2.png"


def test_a_signature_brings_its_own_probes_and_is_refused_under_others(photos):
    signature = ns.signature(photo(0), "paper")
    assert photos.search(signature).settings.probes == "paper"
    with pytest.raises(ns.NearsightError, match="was made for"):
        photos.search(signature, probes="a,b,l,grey")
    with pytest.raises(ns.NearsightError, match="features"):
        photos.search(ns.Signature([[1, 2]], [1]))


def test_a_query_comes_before_its_identical_copies(photos, folder):
    for name in "0", "z":
        (folder / f"{name}.png").write_bytes(png(0))
    photos.index()
    for path in "0.png", "a/0.png", "z.png":
        assert paths(photos.search(folder / path, diffuse=True))[0] == path
        assert paths(photos.search(folder / path))[0] == path


def test_ties_do_not_follow_names(photos, folder, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("renamed")
    for number, image in enumerate(reversed(photos.images())):
        (elsewhere / f"{number:02}.png").write_bytes(image.file.read_bytes())
    renamed = ns.Collection.create("renamed")
    renamed.index(elsewhere)
    first, second = (it.search(photo(99), epsilon=0).hits for it in (photos, renamed))
    assert {hit.distance for hit in first} == {1}
    assert [hit.image.digest for hit in first] == [hit.image.digest for hit in second]


def test_a_category_limits_the_hits_with_and_without_a_shortlist(photos):
    for options in {}, {"shortlist": 4, "top": 4}:
        hits = photos.search("a/0.png", category="C", **options).hits
        assert {hit.category for hit in hits} == {"c"}
        assert len(hits) == options.get("top", 6)


def test_a_large_collection_uses_a_shortlist_unless_asked_to_be_exact(photos, monkeypatch):
    right = photos.search("a/0.png", measure="emd", top=3)
    monkeypatch.setattr(pieces, "EXACT_UP_TO", 10)
    monkeypatch.setattr(candidates, "EXACT_UP_TO", 10)
    monkeypatch.setattr(candidates, "SHORTLIST", 16)
    monkeypatch.setattr(pieces, "_PIECE_ROWS", 50)
    quick = photos.search("a/0.png", measure="emd", top=3)
    assert (quick.exact, quick.hits) == (False, right.hits)
    assert "shortlist of 16" in quick.caveats[0]
    exact = photos.search("a/0.png", measure="emd", top=3, exact=True)
    assert (exact.exact, exact.hits) == (True, right.hits)


def test_recall_is_the_share_of_the_exact_top_that_a_shortlist_finds(photos):
    shares = []
    for image in photos.images():
        quick, exact = (
            paths(photos.search(image, top=4, **it))[1:]
            for it in ({"shortlist": 4}, {"exact": True})
        )
        shares.append(len({*quick} & {*exact}) / 3)
    assert photos.shortlist_recall(top=3, shortlist=4) == pytest.approx(np.mean(shares))
    assert np.mean(shares) < 1


def test_the_saved_shortlist_index_follows_the_collection(photos, folder, home):
    assert paths(photos.search(photo(1), shortlist=3, top=1)) == ["a/1.png"]
    (folder / "a" / "1.png").unlink()
    (folder / "new.png").write_bytes(png(50, 7))
    photos.index()
    [saved] = home.glob("collections/*/derived/indexes/*/*")
    assert "a/1.png" not in paths(photos.search(photo(1), shortlist=18))
    assert paths(photos.search(photo(50, 7), shortlist=1, top=1)) == ["new.png"]
    saved.write_bytes(saved.read_bytes()[:100])
    photos.set_category(["new.png"], "d")
    assert len(photos.search(photo(1), shortlist=18).hits) == 18


def test_several_examples_find_each_ones_neighbours(photos):
    hits = photos.search(["a/0.png", "c/0.png"], measure="emd", probes="l,a,b", top=10).hits
    assert {hit.path for hit in hits[:2]} == {"a/0.png", "c/0.png"}
    assert {hit.category for hit in hits} == {"a", "c"}


def test_an_unwanted_example_sends_its_kind_to_the_back(photos):
    options = {"measure": "emd", "probes": "l,a,b"}
    second = photos.search("a/0.png", **options).hits[6]
    hits = photos.search("a/0.png", unlike=second.image, **options).hits
    assert second.path not in [hit.path for hit in hits]
    assert {hit.category for hit in hits[-5:]} == {second.category}


def test_unwanted_examples_take_no_places_in_a_shortlist(photos):
    near = paths(photos.search("a/0.png", top=4, by="look"))[1:]
    assert len(photos.search("a/0.png", unlike=near, shortlist=5, top=5).hits) == 5


def test_searches_that_start_together_build_one_index(photos):
    stages = []
    with ThreadPoolExecutor(4) as pool:
        search = partial(photos.search, shortlist=5, progress=lambda it: stages.append(it.stage))
        assert len({*map(str, map(paths, pool.map(search, ["a/0.png"] * 4)))}) == 1
    assert stages == ["Sketching"]


def test_diffusion_keeps_distances_and_says_that_it_is_not_exact(photos):
    plain, diffused = (photos.search(photo(3), diffuse=it) for it in (False, True))
    assert not diffused.exact
    assert paths(diffused)[0] == "a/3.png"
    assert {*diffused.hits} == {*plain.hits}


def test_diffusion_follows_a_chain_of_look_alikes_past_nearer_strangers():
    def flat(*colour):
        content = io.BytesIO()
        Image.new("RGB", (32, 32), colour).save(content, "PNG")
        return content.getvalue()

    chain = [(f"chain/{n}.png", flat(*[60 + 3 * n] * 3)) for n in range(40)]
    strangers = [(f"other/{n}.png", flat(60, 60 + n % 4, 85 + n // 4)) for n in range(20)]
    photos = ns.Collection.create("flat")
    photos.upload(chain + strangers)
    options = {"measure": "emd", "probes": "l,a,b", "top": 35}
    plain, diffused = (photos.search("chain/0.png", diffuse=it, **options) for it in (False, True))
    assert "other" in {hit.category for hit in plain.hits}
    assert {hit.category for hit in diffused.hits} == {"chain"}
    photos.set_defaults(diffused.settings)
    assert photos.search("chain/0.png", top=35) == diffused
    assert photos.search("chain/0.png", top=35, diffuse=False) == plain
    scores = photos.evaluate(diffuse=[False, True]).results
    assert [it.settings.rerank for it in scores] == ["", "diffusion"]
    assert scores[1].map > scores[0].map


def test_a_label_keeps_what_is_loaded_and_a_new_image_does_not(photos, monkeypatch):
    loads, load = [], SketchIndex.from_bytes
    monkeypatch.setattr(SketchIndex, "from_bytes", lambda data: loads.append(1) or load(data))
    photos.search("a/0.png", shortlist=5)
    photos.set_category(["a/0.png"], "d")
    assert (photos.search("a/0.png", shortlist=5).hits[0].category, loads) == ("d", [])
    photos.upload([("new.png", png(50, 7))])
    assert (paths(photos.search(photo(50, 7), shortlist=5))[0], loads) == ("new.png", [1])


@pytest.mark.parametrize("options", [{}, {"shortlist": 4, "top": 4}, {"diffuse": True}], ids=str)
def test_a_search_goes_on_without_originals_that_are_away_or_changed(photos, folder, options):
    away = folder.with_name(f"{folder.name}-away")
    (folder / "a").rename(away)
    (folder / "b/1.png").write_bytes(png(70))
    result = photos.search("b/0.png", measure="pmhd", **options)
    assert paths(result)[0] == "b/0.png"
    assert not {"b/1.png", "a/0.png"} & {*paths(result)}
    assert (result.exact, result.caveats[-1][:22]) == (False, "7 images were left out")
    assert photos.is_prepared(measure="pmhd")
    assert photos.search("b/0.png", measure="pmhd", category="c").exact
    assert photos.search("b/0.png", measure="pmhd", category="a").hits == []
    evaluation = photos.evaluate(measure=["pmhd", "emd"])
    assert (evaluation.run.plan.images, evaluation.caveats) == (11, result.caveats[-1:])
    away.rename(folder / "a")
    assert not photos.is_prepared(measure="pmhd")
    assert photos.search("a/0.png", measure="pmhd").caveats[0].startswith("1 image was")


@pytest.mark.parametrize(
    "bad",
    [
        *[{"top": 0}, {"top": 10**9}, {"category": "d"}, {"box": (500, 0, 9, 9)}],
        *[
            {"box": (0, 0, 0, 9)},
            {"box": (0, 0, np.nan, 9)},
            {"box": (0, 0, 9, 9), "rerank": "shuffle"},
        ],
    ],
)
def test_a_bad_search_is_refused(photos, bad):
    with pytest.raises(ns.NearsightError):
        photos.search("a/0.png", **bad)


def test_an_empty_collection_has_no_hits():
    empty = ns.Collection.create("empty")
    for options in {}, {"shortlist": 5}, {"diffuse": True}, {"box": (0, 0, 30, 30)}:
        assert empty.search(photo(0), **options).hits == []
    assert (empty.duplicates(), empty.layout().paths) == ([], [])


def test_threads_get_the_same_results_as_one(photos):
    asks = [(it, measure) for it in photos.images() for measure in ("tnm", "emd")]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda ask: photos.search(ask[0], measure=ask[1]), asks))
    assert together == [photos.search(image, measure=measure) for image, measure in asks]
