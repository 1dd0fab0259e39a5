import io

import pytest
from PIL import Image

import nearsight as ns
from paging import cards, labelled, paths, press, settle, visit, words
from photos import png, write_photos
from things import jpeg, poster, snapshot_of


def ranking(collection, query, **options):
    """The page leaves out the examples themselves."""
    own = query if isinstance(query, list) else [query]
    return [hit.path for hit in collection.search(query, **options).hits if hit.path not in own]


@pytest.mark.parametrize("page", ["search", "explain", "compare", "explore", "duplicates"])
def test_an_empty_page_leads_to_making_a_collection(page):
    assert "New collection" in words(press(visit(page), "Add pictures"))


def test_the_server_names_the_first_collection_and_the_address_overrules_it(pets):
    ns.Collection.create("other")
    assert labelled(visit(server={"collection": "pets"}).selectbox, "Collection").value == "pets"
    assert "No pictures" in words(visit(server={"collection": "pets"}, collection="other"))


@pytest.mark.parametrize("measure", ns.MEASURES)
def test_results_are_those_of_the_api(pets, measure):
    app = visit(like="cats/1.png", measure=measure)
    assert paths(app) == ranking(pets, "cats/1.png", measure=measure)
    assert all(card["agrees"] == (card["category"] == "cats") for card in cards(app))
    assert "no shortcuts taken" in words(app)


def test_settings_go_to_the_address_and_come_back_from_it(pets):
    app = visit(like="cats/1.png", by="look")
    labelled(app.selectbox, "Probes").select("paper")
    labelled(settle(app).slider, "Tolerance").set_value(0.3)
    reloaded = visit(**settle(app).query_params)
    assert "tNM, paper, ε 0.3" in words(reloaded)
    assert paths(reloaded) == ranking(pets, "cats/1.png", probes="paper", epsilon=0.3)
    labelled(reloaded.selectbox, "Measure").select("tile-nm")
    assert ns.Settings("tile-nm").resolved().label in words(settle(reloaded))


def test_diffusion_changes_the_results_and_the_page_says_why_they_are_out_of_order(pets):
    app = visit(like="cats/1.png", by="look")
    plain = cards(app)
    labelled(app.toggle, "Diffusion").set_value(True)
    assert "so the distances are out of order" in words(settle(app))
    diffused = pets.search("cats/1.png", diffuse=True).hits[1:]
    assert [(it["path"], it["note"]) for it in cards(app)] == [
        (hit.path, f"{hit.distance:.3f}") for hit in diffused
    ]
    assert paths(app) != [card["path"] for card in plain]


def test_several_examples_a_box_and_a_category_reach_the_search(pets):
    like = ["cats/0.png", "owls/0.png"]
    assert paths(visit(like=like, unlike="dogs/0.png")) == ranking(pets, like, unlike="dogs/0.png")
    assert paths(visit(like=like[0], box="0,0,48,40", category="owls")) == ranking(
        pets, like[0], box=(0, 0, 48, 40), category="owls"
    )


def test_the_filter_narrows_the_results_and_stays_for_the_gallery(pets):
    app = visit(like="cats/1.png", where=["folder!=cats", "path~1"])
    assert sorted(paths(app)) == ["dogs/1.png", "owls/1.png"]
    assert paths(press(app, "All pictures")) == ["dogs/1.png", "owls/1.png"]
    assert "No other picture to show" in words(visit(like="cats/1.png", where="path=cats/1.png"))


def test_measures_side_by_side(pets):
    app = visit(like="cats/1.png", beside=["emd", "pmhd"])
    rows = [ranking(pets, "cats/1.png", measure=it) for it in ("emd", "pmhd")]
    assert paths(app) == rows[0] + rows[1]


def test_an_uploaded_query_survives_a_reload(pets):
    app = visit()
    app.file_uploader[0].upload("mine.png", png(9, kind=1))
    assert paths(visit(**settle(app).query_params)) == ranking(pets, png(9, kind=1))


def test_an_upload_that_is_no_picture_is_named_and_the_gallery_stays(pets):
    app = visit()
    app.file_uploader[0].upload("notes.jpg", b"words")
    assert "notes.jpg: " in words(settle(app))
    assert "upload" not in app.query_params


def test_the_address_cannot_name_a_file_on_the_server(pets, folder):
    app = visit(like=str(folder / "cats" / "0.png"))
    assert "has no image" in words(app)
    assert "results" not in words(app)


def test_further_probes_wait_for_a_click(pets, monkeypatch):
    monkeypatch.setitem(ns.PROBES, "area", ns.Probe("area", "", lambda parts: parts.areas / 1e3))
    app = visit(like="cats/1.png", probes="area")
    assert not pets.is_prepared(probes="area")
    assert paths(press(app, "Add to this collection")) == ranking(pets, "cats/1.png", probes="area")


@pytest.mark.parametrize(
    "mistake",
    [
        {"epsilon": "wide"},
        {"epsilon": "nan"},
        {"epsilon": "-1"},
        {"measure": "best"},
        {"probes": "smell"},
        {"colours": "300"},
        {"tile": "9" * 30},
        {"size_weight": "inf"},
        {"rerank": "magic"},
        {"by": "smell"},
        {"exact": "perhaps"},
        {"box": "1,2,3"},
        {"box": "1,2,0,0"},
        {"unlike": "gone.png"},
        {"upload": "gone"},
    ],
    ids=str,
)
@pytest.mark.parametrize("page", ["search", "explain"])
def test_a_mistake_in_the_address_is_named_and_the_rest_still_works(pets, page, mistake):
    good = {"like": "cats/1.png", "other": "cats/2.png", "rounding": "0.01"}
    app = visit(page, **good, **mistake)
    assert len(app.warning) == (page == "search" or "unlike" not in mistake)
    assert "Distance" in words(app) or paths(app) == ranking(pets, "cats/1.png", by="look")
    labelled(app.selectbox, "Measure").select("emd")
    assert not settle(app).warning
    assert app.query_params["measure" if page == "search" else "under"] == "emd"


@pytest.mark.parametrize(
    "mistake",
    [
        {"box": "900,900,5,5"},
        {"top": "1.5"},
        {"top": "0"},
        {"category": "lions"},
        {"beside": "best"},
        {"collection": "gone"},
        {"exact": "1", "shortlist": "5"},
        {"like": "gone.png", "page": "last"},
    ],
    ids=str,
)
def test_other_mistakes_in_the_address_keep_the_controls(pets, mistake):
    app = visit(**{"like": "cats/1.png"} | mistake)
    assert len(app.warning) == 1
    assert labelled(app.text_input, "Search in words")


def test_the_largest_values_that_are_allowed_fit_their_controls(pets):
    app = visit(like="cats/1.png", epsilon="1e308", size_weight="1e308")
    assert labelled(app.selectbox, "Measure")


def test_300_colours_are_refused_where_they_were_typed(pets):
    app = visit(like="cats/1.png", measure="pmhd")
    labelled(app.number_input, "Dominant").set_value(300)
    assert "256" in words(settle(app))
    assert labelled(app.number_input, "Dominant").value == 10
    assert "colours" not in press(app, "All pictures").query_params


def test_a_box_goes_with_the_picture_that_it_was_drawn_on(pets):
    app = visit(like=["gone.png", "cats/1.png"], box="0,0,48,40")
    assert "Part of a picture" not in words(app)
    assert paths(app) == ranking(pets, "cats/1.png")


def ticked(*chosen, **address):
    app = visit(**address)
    pets = ns.Collection.open("pets")
    ticks = {path: pets.image(path) for path in chosen}
    app.session_state["selections"] = {pets: (pets.revision, ticks)}
    return settle(app)


def test_a_removed_picture_leaves_the_results_and_stays_on_disk(pets, folder):
    app = press(ticked("cats/0.png", like="cats/1.png"), "Remove")
    assert len(pets) == 12
    assert "cats/0.png" not in paths(press(app, "Remove 1"))
    assert (folder / "cats" / "0.png").exists()


def test_a_shortlisted_search_offers_to_measure_its_recall(folder):
    write_photos(folder, {"": 60})
    many = ns.Collection.create("many")
    many.index(folder)
    recall = many.shortlist_recall(shortlist=21)
    assert recall < 0.99
    app = visit(like="cats/1.png", shortlist="21")
    assert "Only a shortlist of" in words(app)
    labelled(app.toggle, "Measure what the shortlist misses").set_value(True)
    assert f"finds {recall:.1%} of the exact top 20" in words(settle(app))


@pytest.mark.parametrize(
    "asked",
    [{"size_weight": 3}, {"measure": "tile-nm", "rounding": 0.02}, {"shortlist": 5}],
    ids=str,
)
def test_the_address_holds_every_setting(pets, asked):
    app = visit(like="cats/1.png", **{name: str(value) for name, value in asked.items()})
    assert ns.Settings(**asked).resolved().label in words(app)
    assert paths(app) == ranking(pets, "cats/1.png", **asked)


def test_other_probes_take_their_own_size_weight(pets):
    app = visit(like="cats/1.png", size_weight="3")
    labelled(app.selectbox, "Probes").select("paper")
    assert "size_weight" not in settle(app).query_params


def test_a_large_collection_is_described_again_only_after_a_click(pets, monkeypatch):
    monkeypatch.setattr("nearsight.dashboard.waiting._DESCRIBED_UNASKED", 11)
    app = visit(like="cats/1.png", measure="pmhd")
    assert "12 pictures must be described" in words(app)
    assert not pets.is_prepared(measure="pmhd")
    assert len(paths(press(app, "Add to this collection"))) == 11


def test_a_search_is_automatic_until_a_way_is_chosen(pets):
    app = visit(like="cats/1.png")
    assert labelled(app.segmented_control, "Way").value == "auto"
    assert pets.search("cats/1.png").account in words(app)
    assert paths(app) == ranking(pets, "cats/1.png")
    for by in "object", "look":
        labelled(app.segmented_control, "Way").set_value(by)
        assert pets.resolve(by=by).label in words(settle(app))
        assert paths(app) == ranking(pets, "cats/1.png", by=by)


def test_a_setting_leaves_the_automatic_way_and_keeps_its_measure(pets):
    app, picked = visit(like="cats/1.png", by="auto"), pets.resolve().measure
    labelled(app.slider, "Tolerance").set_value(0.3)
    assert paths(settle(app)) == ranking(pets, "cats/1.png", measure=picked, epsilon=0.3)
    assert labelled(app.selectbox, "Measure").value == picked
    assert labelled(app.segmented_control, "Way").value == "look"
    labelled(app.segmented_control, "Way").set_value("auto")
    assert paths(settle(app)) == ranking(pets, "cats/1.png")


def test_the_examples_take_no_rank_and_are_not_counted(pets):
    app = visit(like=["cats/0.png", "cats/1.png"], top="3", by="look")
    assert [it["badge"] for it in cards(app)] == ["1", "2", "3"]
    assert sorted(paths(app)[:2]) == ["cats/2.png", "cats/3.png"]
    assert "2 in the same category" in words(app)


def test_an_upload_finds_its_own_copy_in_the_collection(pets):
    app = visit()
    app.file_uploader[0].upload("mine.png", png(2, kind=1))
    assert paths(settle(app))[0] == "dogs/2.png"


def test_one_missing_example_leaves_the_others(pets):
    app = visit(like=["gone.png", "cats/1.png", "owls/0.png"], upload="gone")
    assert paths(app) == ranking(pets, ["cats/1.png", "owls/0.png"])


def test_an_example_whose_file_is_away_still_finds_others(pets, folder):
    expected = ranking(pets, ["cats/1.png", "owls/0.png"])
    (folder / "cats" / "1.png").unlink()
    assert paths(visit(like=["cats/1.png", "owls/0.png"])) == expected


def test_what_was_unwanted_does_not_spoil_the_next_search(pets):
    app = visit(unlike="dogs/0.png")
    app.file_uploader[0].upload("mine.png", png(9, kind=1))
    assert "dogs/0.png" in paths(settle(app))


def test_an_upload_and_its_box_go_along_to_another_collection(pets, folder):
    (zoo := ns.Collection.create("zoo")).index(folder / "owls")
    app = visit(collection="pets", by="look")
    app.file_uploader[0].upload("mine.png", png(9))
    app = visit(**settle(app).query_params, like="cats/0.png", box="0,0,48,40")
    labelled(app.selectbox, "Collection").select("zoo")
    assert paths(settle(app)) == ranking(zoo, png(9), box=(0, 0, 48, 40), by="look")
    assert not app.warning


def test_a_verified_hit_is_marked_and_boxed_and_the_rest_are_set_apart(pets):
    pets.upload({"poster.jpg": jpeg(poster(1))})
    photo, app = jpeg(snapshot_of(poster(1))), visit(by="object")
    app.file_uploader[0].upload("photo.jpg", photo)
    first, *rest = cards(settle(app))
    assert (first["path"], first["verified"]) == ("poster.jpg", True)
    assert tuple(first["box"]) == pets.search(photo).hits[0].box
    assert [(it["badge"], it["verified"]) for it in rest] == [(str(n), False) for n in range(2, 14)]
    assert "Not verified" in words(app)


def test_a_weak_result_says_so_and_offers_another_way(pets):
    app = visit(like="cats/1.png", epsilon="0.001")
    assert "Nothing here is really like it" in words(app)
    assert paths(press(app, 'Try "Automatic"')) == ranking(pets, "cats/1.png")
    assert "Nothing here" not in words(app)


def type_in(app, label, text):
    labelled(app.text_input, label).set_value(text)
    return settle(app)


def test_words_wait_for_a_press_and_give_back_the_search_that_they_joined(pets):
    app = type_in(visit(like="cats/1.png", measure="irm"), "Search in words", "at night")
    assert "by words needs" in words(app)
    assert (pets.count_described(by="subject"), paths(app)) == (0, [])
    assert paths(type_in(app, "Search in words", " ")) == ranking(pets, "cats/1.png", measure="irm")


def test_words_stand_alone_join_pictures_and_say_what_is_unwanted(pretrained_models):
    plain = ns.Collection.create("plain")
    plain.upload({f"{it}.png": painted(it) for it in ("red", "green", "blue", "yellow")})
    plain.prepare(by="subject")
    app = type_in(visit(), "Search in words", "blue")
    assert paths(app)[0] == "blue.png"
    app = type_in(visit(like="red.png", words="green"), "Without", "yellow")
    hits = plain.search("red.png", words="green", unlike_words="yellow", by="subject").hits
    shown = [(hit.path, f"{hit.distance:.3f}") for hit in hits if hit.path != "red.png"]
    assert [(it["path"], it["note"]) for it in cards(app)] == shown
    app = type_in(visit(words="blue", unlike_words="red"), "Search in words", "")
    assert "unlike_words" not in app.query_params
    assert len(paths(app)) == 4


def painted(colour):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), colour).save(file, "PNG")
    return file.getvalue()
