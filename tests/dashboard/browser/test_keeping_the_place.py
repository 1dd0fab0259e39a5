"""Nothing changes unasked."""

import pytest
from playwright.sync_api import expect

from browsing import go
from clicking import at_rest, button, in_dialog
from photos import png

pytestmark = pytest.mark.browser

MARKUP = "*a* <b>b ![c](d) :smile: www.example.invalid"
SCROLLED = "document.getElementById('stMain').scrollTop"


def test_each_action_is_one_step_and_back_returns_to_the_same_place(page, pets):
    def step(action, sign):
        before = page.evaluate("navigation.currentEntry.index")
        action()
        sign.first.wait_for()
        at_rest(page)
        assert page.evaluate("navigation.currentEntry.index") == before + 1

    pets.upload({f"more/{it:02}.png": png(it % 3, size=(24, 16)) for it in range(92)})
    page.goto("/?page=2&where=folder!=owls")
    last = button(page, "Search with this picture: more/91.png")
    last.scroll_into_view_if_needed()
    at_rest(page)
    gallery, scrolled = page.url, page.evaluate(SCROLLED)
    assert page.evaluate("navigation.currentEntry.index") == 0 < scrolled
    step(last.click, button(page, "Explain this match"))
    results = page.url
    step(button(page, "Explain this match").click, page.get_by_role("heading", name="Explain"))
    page.go_back()
    button(page, "Explain this match").wait_for()
    assert page.url == results
    step(button(page, "All pictures").click, page.get_by_placeholder("Find by name"))
    page.wait_for_function(f"{SCROLLED} === {scrolled}")
    assert sorted(page.url.split("&")) == sorted(gallery.split("&"))

    step(page.get_by_role("link", name="Explore").click, page.locator(".scatterlayer .point"))
    expect(button(page, "Not in the folder owls")).to_be_visible()
    chart = page.locator(".nsewdrag")
    corners = {"source_position": {"x": 9, "y": 40}, "target_position": {"x": 700, "y": 560}}
    step(lambda: chart.drag_to(chart, force=True, steps=3, **corners), page.locator("figure"))
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    page.wait_for_url("**page=2*")
    at_rest(page)
    mapped, names = page.url, page.locator("figure .name").all_inner_texts()
    step(page.locator("figure button").first.click, button(page, "Explain this match"))
    page.go_back()
    page.locator(".selectionlayer path").first.wait_for(state="attached")
    expect(page.locator("figure .name")).to_have_text(names)
    assert page.url == mapped

    page.set_viewport_size({"width": 340, "height": 700})
    go(page, "/collections?collection=pets")
    assert page.get_by_role("heading", level=1).bounding_box()["height"] < 45  # One line.


def test_a_typed_name_outlasts_tab_and_indexing_and_makes_a_category_or_a_set(page, pets):
    page.goto("/")
    page.get_by_label("Select cats/0.png").check()
    button(page, "Give a category").click()
    typed = page.get_by_role("dialog").get_by_role("textbox", name="Category")
    typed.fill("lions")
    page.keyboard.press("Tab")
    at_rest(page)
    expect(typed).to_have_value("lions")
    typed.fill(MARKUP)
    page.wait_for_timeout(400)  # A pause in typing sends it.
    at_rest(page)
    pets.upload({"new.png": png(9)})
    go(page, page.url)  # The page runs again, as it does when indexing ends.
    expect(page.get_by_text("13 pictures")).to_be_attached()
    expect(typed).to_have_value(MARKUP)
    in_dialog(page, "Save").click()
    expect(page.locator(".category").first).to_have_text(MARKUP)

    for path in "cats/0.png", "dogs/0.png":
        page.get_by_label(f"Select {path}").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    button(page, "Keep in a set").click()
    page.get_by_role("dialog").get_by_role("textbox", name="Set").fill(MARKUP)
    in_dialog(page, "Keep 2 pictures").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    button(page, "Filter").click()
    page.get_by_test_id("stPopoverBody").get_by_text("Set", exact=True).click()
    at_rest(page)
    page.get_by_role("combobox", name="Value").click()
    page.get_by_role("option", name=f"{MARKUP} (2)").click()
    expect(page.locator("figure")).to_have_count(2)
    expect(button(page, "In the set")).to_contain_text(MARKUP)
    page.get_by_label("Select cats/0.png").check()
    button(page, "Take out of").click()
    expect(page.locator("figure")).to_have_count(1)
    assert (pets.sets(), len(pets)) == ({MARKUP: 1}, 13)
