"""Work that was cut off, or that cannot be done, says so and leaves a way on."""

import re

import pytest
from playwright.sync_api import expect

import nearsight as ns
from clicking import button
from photos import png, write_photos

pytestmark = pytest.mark.browser


def test_a_half_indexed_collection_says_so_on_every_page_and_one_press_finishes_it(page):
    def stop(progress):
        if progress.done:
            raise KeyboardInterrupt

    half, files = ns.Collection.create("half"), {f"{it}.png": png(it) for it in range(6)}
    with pytest.raises(KeyboardInterrupt):
        half.upload(files, stop, labels=b"path,category\n0.png,first\n5.png,last\n")
    page.goto("/collections")
    for title in "Explain", "Evaluate", "Explore", "Duplicates", "Collections", "Search":
        page.get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(page.get_by_text("only partly indexed")).to_be_visible()
    button(page, "Finish indexing").click()
    expect(page.get_by_text("only partly indexed")).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(page.locator("figure")).to_have_count(6)
    expect(page.locator(".category")).to_have_text(["first", "last"])
    assert not half.unfinished


def test_after_cancel_the_page_stays_on_that_comparison_and_names_no_winner(page, folder):
    write_photos(folder, {"cats": 25, "dogs": 25})
    pets = ns.Collection.create("pets")
    pets.index(folder)
    pets.evaluate(measure="irm", queries=4)
    page.goto("/compare")
    page.get_by_text("New comparison").click()
    page.get_by_text("Sweep ε").click()
    button(page, "Run the comparison").wait_for()
    page.get_by_label("ε values").fill(" ".join(f"{0.8 + it / 100:g}" for it in range(40)))
    page.get_by_text("With diffusion").click()
    expect(page.get_by_text(re.compile("more for .*diffusion"))).to_be_visible()
    button(page, "Run the comparison").click()
    page.get_by_text("Evaluating:").wait_for()
    button(page, "Cancel").click()
    expect(page.get_by_role("heading", name="has no winner yet")).to_be_visible()
    expect(button(page, "Go on with it")).to_be_visible()
    expect(button(page, "the default")).to_have_count(0)
    assert f"run={pets.runs()[0].id}" in page.url


def test_a_mistyped_probe_keeps_the_controls_and_spoils_no_later_search(page, pets):
    page.goto("/?like=cats/0.png")
    button(page, "Measures").click()
    page.get_by_role("combobox", name="Probes").fill("smell")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("smell")
    page.keyboard.press("Escape")
    page.get_by_text("Drag a box on it").click()
    button(page, "Search with this picture: dogs/0.png").click()
    expect(page.locator(".st-key-lead")).to_contain_text("dogs/0.png")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert "smell" not in page.url


def test_curves_page_through_25_categories(page, tmp_path):
    write_photos(tmp_path, {f"kind {it:02}": 2 for it in range(25)}, (24, 16))
    many = ns.Collection.create("many")
    many.index(tmp_path)
    many.evaluate(measure="irm")
    page.goto("/compare?tab=Curves")
    page.get_by_test_id("stPagination").get_by_text("2").click()
    expect(page.get_by_text("kind 24")).to_be_visible()
