"""The main journeys, in Chromium against a real server."""

import re
import shutil
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

import nearsight as ns
from clicking import button, downloaded, in_dialog
from photos import png

pytestmark = pytest.mark.browser

MARKUP = "*a* <b>b <img src=x> ![c](d) `e` $f$ :smile: :red[g] www.example.invalid a@b.invalid -> h"
MARKUP += " --i http://j.invalid :material/home: :streamlit: k::l <-> -- m"


def test_search_by_upload_then_ask_why(page, pets):
    page.goto("/")
    button(page, "Use your own picture").click()
    mine = {"name": "mine.png", "mimeType": "image/png", "buffer": png(9, kind=1)}
    page.locator("input[type=file]").set_input_files(mine)
    expect(page.get_by_text("12 results")).to_be_visible()
    page.reload()
    best = pets.search(mine["buffer"]).hits[0]
    expect(page.locator("figure").first).to_have_attribute("data-path", best.path)
    expect(page.locator("figure img").first).to_have_js_property("naturalWidth", 96)
    button(page, "Export").click()
    assert best.path in downloaded(page, "List (CSV)").read_text("utf-8").splitlines()[1]
    page.mouse.click(5, 450)  # Closes the menu.
    button(page, "Explain this match").click()
    expect(page.get_by_text(f"Distance {best.distance:.3f} (lower")).to_be_visible()
    page.get_by_text("Two measures").click()
    expect(page.get_by_role("heading", name="Soft tNM ranks it 1 of 12")).to_be_visible()
    expect(page.get_by_role("heading", name="ranks it")).to_have_count(2)
    expect(page.get_by_text("Where they disagree most")).to_be_visible()


def test_upload_a_zip_then_search_it_by_clicks(page, folder, tmp_path):
    (folder / "broken.jpg").write_bytes(b"not a picture")
    archive = shutil.make_archive(tmp_path / "holiday", "zip", tmp_path, "photos")
    page.goto("/")
    button(page, "Add pictures").click()
    page.locator("input[type=file]").first.set_input_files(archive)
    button(page, "Create and index").click()
    expect(page.get_by_text("12 added, 1 skipped")).to_be_visible()
    button(page, "Search it").click()
    button(page, "Search with this picture: dogs/2.png").click()
    expect(page.locator("figure.agrees")).to_have_count(3)
    area = page.locator(".stage")
    area.drag_to(area, source_position={"x": 9, "y": 9}, target_position={"x": 150, "y": 120})
    expect(page.get_by_text("Part of a picture")).to_be_visible()
    button(page, "Less like this: cats/0.png").click()
    expect(page.locator("figure")).to_have_count(10)
    button(page, "More like this: owls/0.png").click()
    expect(page.get_by_text("More like", exact=True)).to_be_visible()
    button(page, "Measures").click()
    page.get_by_role("combobox", name="Probes").fill("perceptual")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Part of a picture, perceptual")).to_be_visible()
    box = [int(it) for it in parse_qs(urlsplit(page.url).query)["box"][0].split(",")]
    refined = ns.Collection.open("holiday").search(
        ["dogs/2.png", "owls/0.png"], unlike="cats/0.png", box=box, probes="perceptual"
    )
    others = [it for it in refined.hits if it.path not in ("dogs/2.png", "owls/0.png")]
    expect(page.locator("figure .note")).to_have_text([f"{it.distance:.3f}" for it in others])
    page.go_back()
    expect(page.get_by_text("Part of a picture, perceptual")).to_have_count(0)
    expect(page.get_by_text("Part of a picture")).to_be_visible()


def test_tick_copies_in_two_groups_then_export_and_remove_them(page, pets, folder):
    for name in ("cats", "dogs"):
        Image.open(folder / name / "0.png").save(folder / f"{name}.jpg", quality=90)
    pets.index()
    page.goto("/duplicates")
    page.get_by_label("Select cats.jpg").check()
    page.get_by_label("Select dogs.jpg").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    button(page, "Clear").click()
    expect(page.get_by_label("Select dogs.jpg")).not_to_be_checked()
    button(page, "Export").click()
    with zipfile.ZipFile(downloaded(page, "Pictures (ZIP)")) as archive:
        assert archive.read("group 1/2 cats.jpg") == (folder / "cats.jpg").read_bytes()
    page.mouse.click(5, 450)  # Closes the menu.
    button(page, "Select all but the best").click()
    button(page, "Remove").click()
    button(page, "Remove 2 pictures").click()
    expect(page.get_by_text("No duplicates")).to_be_visible()
    assert pets.count(named=".jpg") == 0


def test_two_tabs_search_at_once_and_see_each_others_changes(page, new_tab, pets):
    other = new_tab()
    page.goto("/?like=cats/0.png", wait_until="commit")
    other.goto("/?like=dogs/0.png&measure=emd", wait_until="commit")
    for each, path in ((page, "cats/0.png"), (other, "dogs/0.png")):
        expect(each.locator(".st-key-lead")).to_contain_text(path)
        each.get_by_label("Select owls/0.png").check()
    page.get_by_label("Select owls/1.png").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    button(other, "Remove").click()
    in_dialog(other, "Remove 1 picture").click()
    expect(other.get_by_text("10 results")).to_be_visible()
    button(page, "Search with these").click()
    expect(page.locator(".st-key-lead")).to_contain_text("owls/1.png")
    expect(page.get_by_text("10 results")).to_be_visible()


def test_compare_measures_then_open_a_worst_query(page, pets):
    page.goto("/compare")
    page.get_by_text("Sweep ε").click()
    page.get_by_label("ε values").fill("0.3 0.6")
    page.keyboard.press("Enter")
    expect(page.get_by_text("8 settings: about")).to_be_visible()
    button(page, "Run the comparison").click()
    expect(page.get_by_text(re.compile("leads .* by|are level"))).to_be_visible()
    assert "tNM, perceptual, ε 0.3" in downloaded(page, "Table").read_text("utf-8")
    assert "mean average precision" in downloaded(page, "Download plot").read_text("utf-8")
    page.get_by_role("tab", name="Mistakes").click()
    button(page, "Search with this picture").click()
    expect(page.get_by_text("11 results")).to_be_visible()


def test_what_a_person_named_shows_as_typed_and_can_be_copied(page, pets):
    pets.set_category("cats/0.png", MARKUP[:100])
    page.goto(f"/?like={MARKUP}")
    shown = page.get_by_role("alert").get_by_role("paragraph")
    assert MARKUP in shown.inner_text()
    expect(shown.locator("a, img, em, code")).to_have_count(0)
    expect(page.locator(".category").first).to_have_text(MARKUP[:100])
