import threading

import pytest

import nearsight as ns
from nearsight.dashboard import waiting
from paging import labelled, paths, press, settle, visit, words
from photos import png


def from_server(app, folder):
    labelled(app.segmented_control, "From").set_value("A folder on the server")
    labelled(settle(app).text_input, "The folder").set_value(str(folder))
    return press(app, "Create")


def test_loose_files_with_a_labels_file_become_a_collection():
    app = visit("collections")
    for name, content in {"a.png": png(0), "b.png": png(1), "bad.jpg": b"no"}.items():
        app.file_uploader[0].upload(name, content)
    app.file_uploader[1].upload("labels.csv", b"path,category\na.png,first\nz.png,last\n")
    labelled(app.text_input, "Name").set_value("mine")
    press(app, "Create")
    assert ns.Collection.open("mine").categories() == {"": 1, "first": 1}
    assert "2 added, 1 labelled, 1 skipped" in words(app)
    assert [it.value["What"].tolist() for it in app.dataframe] == [["bad.jpg"], ["z.png"]]


def test_a_folder_on_the_server_is_indexed_and_rescanned(folder):
    app = from_server(visit("collections", server={"roots": [str(folder)]}), folder)
    assert "12 pictures in 3 categories" in words(app)
    (folder / "cats" / "0.png").unlink()
    assert "11 unchanged, 1 removed" in words(press(app, "Rescan"))


def test_a_folder_outside_the_roots_is_refused(folder):
    app = from_server(visit("collections", server={"roots": [str(folder / "cats")]}), folder)
    assert "outside the folders" in words(app)
    assert not any(it.images for it in ns.list_collections())


def test_a_server_without_roots_offers_no_folders():
    app = visit("collections", server={"roots": []})
    assert "A folder on the server" not in labelled(app.segmented_control, "From").options


def test_indexing_outlives_a_reload_lets_searches_run_and_can_be_cancelled(pets):
    def work(report):
        while True:
            report(ns.Progress("Indexing", 1, 4))
            threading.Event().wait(0.01)

    searching, keeping = visit(like="cats/0.png"), visit("collections")
    job = waiting.start((pets, "indexing"), work)
    assert searching.run().progress
    assert len(paths(searching)) == 11
    labelled(keeping.run().button, "Cancel").click().run()
    with pytest.raises(ns.NearsightError, match="Stopped"):
        job.result()


def test_rename_then_delete_with_confirmation(pets, folder):
    app = press(visit("collections"), "Rename")
    labelled(app.text_input, "New name").set_value("animals")
    assert press(app, "Save").query_params["collection"] == pets.name == "animals"
    press(app, "Delete")
    assert ns.list_collections()
    assert not press(app, "Delete it").warning
    assert not ns.list_collections()
    assert len(list(folder.rglob("*.png"))) == 12


def test_a_probe_set_becomes_the_default(pets):
    app = visit("collections", tab="Probe sets")
    offers = [it for it in app.button if it.label in ("In use", "Use by default")]
    offers[list(ns.PROBE_SETS).index("paper")].click()
    settle(app)
    assert pets.defaults.probes == "paper"
    assert "the best that is prepared" in words(press(app, "Let Nearsight choose"))
    assert pets.resolve().by == "auto"


def test_pictures_and_labels_are_added_to_a_collection(pets):
    app = visit("collections")
    labelled(app.file_uploader, "Pictures").upload("new.png", png(9))
    assert "13 pictures" in words(press(app, "Add them"))
    labelled(app.file_uploader, "A labels file").upload("a.csv", b"path,category\nnew.png,cats\n")
    press(app, "Apply")
    assert pets.image("new.png").category == "cats"


def test_removed_pictures_can_be_brought_back(pets):
    pets.upload({"new.png": png(9)})
    pets.remove_images(["cats/0.png", "new.png"])
    app = visit("collections", tab="Removed")
    assert "11 pictures in 3 categories, and 2 removed" in words(app)
    assert sorted(paths(app)[-2:]) == ["cats/0.png", "new.png"]
    assert "13 pictures in 3 categories." in words(press(app, "Bring back"))


def test_an_outdated_collection_can_be_searched_and_is_renewed_with_one_press(pets):
    pets._store.update(pipeline=0)
    app = visit(like="cats/0.png")
    assert "Another version" in words(app)
    assert len(paths(app)) == 11
    assert not press(app, "Index it again").warning
    assert not ns.list_collections()[0].outdated


def test_a_folder_is_relocated_and_then_dropped(pets, folder):
    pets.set_category("cats/0.png", "lions")
    moved = folder.rename(folder.with_name("moved"))
    app = press(visit("collections"), "It has moved")
    labelled(app.text_input, "Its new path").set_value(str(moved))
    press(app, "Look there")
    assert (pets.sources(), pets.image("cats/0.png").category) == ([str(moved)], "lions")
    press(press(app, "Drop"), "Drop it")
    assert (pets.sources(), len(pets)) == ([], 0)
    assert "12 pictures in 4 categories" in words(press(app, "Undo"))


def test_a_folder_cannot_be_relocated_outside_the_roots(pets, folder):
    moved = folder.rename(folder.with_name("moved"))
    app = press(visit("collections", server={"roots": [str(moved / "cats")]}), "It has moved")
    labelled(app.text_input, "Its new path").set_value(str(moved))
    assert "outside the folders" in words(press(app, "Look there"))


def test_a_labels_file_in_the_folder_is_offered_and_used_with_one_press(pets, folder):
    (folder / "labels.csv").write_text("path,category\ncats/0.png,lions")
    app = press(visit("collections"), "Rescan")
    assert "Found a labels file" in words(app)
    assert pets.image("cats/0.png").category == "cats"
    assert "Found a labels file" not in words(press(app, "Use it"))
    assert pets.image("cats/0.png").category == "lions"


def test_a_catalogue_without_categories_gives_fields_and_the_page_is_up_to_date(pets):
    app = visit("collections", tab="Labels and fields")
    catalogue = b"Filename;Artist;Price\ncats/0.png;Ann;12,50\ncats/1.png;Bo;3\n"
    labelled(app.file_uploader, "A labels file").upload("catalogue.csv", catalogue)
    assert "Fields filled in: Artist (2), Price (2)." in words(press(app, "Apply"))
    listed = app.dataframe[0].value.set_index("Field")
    assert listed.loc["Price"].tolist() == ["Numbers", 2, "3", "12.5"]
    labelled(app.file_uploader, "A labels file").upload("a.csv", b"path,category\ncats/0.png,lions")
    assert "12 pictures in 4 categories" in words(press(app, "Apply"))


def test_a_set_is_renamed_deleted_and_brought_back(pets):
    pets.add_to_set(pets.images("cats"), "Poster")
    app = press(visit("collections", tab="Sets"), "Rename the set")
    labelled(app.text_input, "New name").set_value("Leaflet")
    assert "**Leaflet**" in words(press(app, "Save"))
    press(app, "Delete the set")
    assert (pets.sets(), len(pets)) == ({}, 12)
    assert paths(press(press(app, "Undo"), "Show")) == [it.path for it in pets.images("cats")]


def test_the_patterns_that_are_left_out_are_shown(pets):
    pets.index(exclude=["drafts/", "*.tmp.png"])
    assert visit("collections").code[0].value.splitlines() == pets.exclusions
