"""Nothing is lost by one action."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import nearsight as ns
from clicking import as_file, button, in_dialog
from photos import png

pytestmark = pytest.mark.browser


@pytest.fixture
def uploads(tmp_path):
    """An upright original with a twin and a smaller copy, which alone has a label."""
    uploads, original = ns.Collection.create("uploads"), png(0, size=(200, 400))
    (file := tmp_path / "original.png").write_bytes(original)
    Image.open(file).resize((150, 300)).save(tmp_path / "small.jpg", quality=90)
    files = {"a.png": original, "b.png": original, "other.png": png(5, 3)}
    uploads.upload(files | {"small.jpg": (tmp_path / "small.jpg").read_bytes()})
    uploads.set_category("small.jpg", "towers")
    return uploads


def test_copies_are_shown_whole_and_the_kept_one_takes_their_label(page, uploads):
    [[kept, *_]] = uploads.duplicates()
    page.goto("/duplicates")
    expect(page.locator(".badge")).to_have_text(["1 · Best, to keep", "2 · Identical to 1", "3"])
    shown = page.locator("figure img").first.bounding_box()
    assert shown["height"] == pytest.approx(2 * shown["width"], abs=2)
    assert len({it.bounding_box()["y"] for it in page.locator("figure").all()}) == 1
    page.get_by_label(f"Select {kept.path}").check()
    expect(page.get_by_text("1 selected")).to_be_visible()
    button(page, "Select all but the best").click()
    expect(page.get_by_text("2 selected")).to_be_visible()
    button(page, "Remove").click()
    in_dialog(page, "Remove 2 pictures").wait_for()
    expect(page.get_by_text("No copy would be left")).to_have_count(0)
    in_dialog(page, "Remove 2 pictures").click()
    expect(page.get_by_text("No duplicates")).to_be_visible()
    assert {it.path: it.category for it in uploads} == {kept.path: "towers", "other.png": None}
    button(page, "Undo").click()
    expect(page.locator("figure")).to_have_count(3)
    assert uploads.categories() == {"": 3, "towers": 1}


def test_the_dialog_says_when_no_copy_would_be_left(page, uploads):
    page.goto("/duplicates")
    button(page, "Select all but the best").click()
    button(page, "Select all shown").click()
    expect(page.get_by_text("3 selected")).to_be_visible()
    button(page, "Remove").click()
    expect(page.get_by_role("dialog").get_by_text("No copy would be left")).to_be_visible()


def test_a_deleted_collection_is_undone_restored_and_at_last_emptied(page, uploads):
    def delete():
        button(page, re.compile("Delete$")).click()
        in_dialog(page, "Delete it").click()
        expect(page.get_by_role("heading", name="New collection")).to_be_visible()

    page.goto("/collections")
    delete()
    button(page, "Undo").click()
    expect(page.get_by_text("4 pictures in 1 category")).to_be_visible()
    delete()
    button(page, "Trash").click()
    button(page, "Restore").click()
    expect(page.get_by_text("4 pictures in 1 category")).to_be_visible()
    delete()
    button(page, "Trash").click()
    button(page, "Empty the trash").click()
    in_dialog(page, "Empty it").wait_for()
    assert len(ns.list_trash()) == 1
    in_dialog(page, "Empty it").click()
    expect(page.get_by_text("It is empty")).to_be_visible()
    assert ns.list_trash() == ns.list_collections() == []


def test_a_labels_file_is_undone_and_its_problems_outlast_tabs_and_rescans(page, pets, folder):
    (folder / "broken.jpg").write_bytes(b"not a picture")
    pets.index()
    page.goto("/collections")
    page.get_by_role("tab", name="Labels").click()
    labels = as_file("labels.csv", b"path,category\ncats/0.png,lions\nnowhere.png,lions\n")
    page.get_by_label("A labels file").locator("input").set_input_files(labels)
    page.get_by_test_id("stFileChip").wait_for()
    button(page, "Apply it").click()
    expect(page.get_by_text("1 label to check")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_text("Restored.")).to_be_visible()
    assert pets.image("cats/0.png").category == "cats"
    page.get_by_role("tab", name="Folders").click()
    button(page, "Rescan").click()
    expect(page.get_by_text("12 unchanged")).to_be_visible()
    for title in "1 label to check", "1 file skipped":
        expect(page.get_by_text(title)).to_be_visible()
    pets.remove_images(["cats/0.png", "dogs/0.png"])
    button(page, "Clear these lists").click()
    expect(page.get_by_text("1 label to check")).to_have_count(0)
    page.get_by_role("tab", name="Removed").click()
    removed = page.get_by_role("tabpanel").locator('figure[data-path="dogs/0.png"]')
    removed.scroll_into_view_if_needed()
    expect(removed.locator("img")).to_have_js_property("naturalWidth", 96)
    button(removed, "Bring back").click()
    expect(page.get_by_text("11 pictures in 3 categories, and 1 removed")).to_be_visible()
    assert "dogs/0.png" in pets
