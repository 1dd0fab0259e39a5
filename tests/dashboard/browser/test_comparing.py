"""Looking into a comparison's mistakes, in Chromium."""

import pytest
from playwright.sync_api import expect

from clicking import at_rest, button

pytestmark = pytest.mark.browser


def test_a_cell_gives_its_pictures_and_back_returns_to_them(page, pets):
    pets.set_category(["dogs/0.png"], "cats")
    run = pets.evaluate(measure=["emd", "irm"]).run
    page.goto("/compare?setting=1")
    dots = page.locator(".st-key-matrix .scatterlayer .point")
    dots.nth(1).hover(force=True)  # The row of cats, and the column of dogs.
    expect(page.get_by_text("of the first results for cats")).to_be_visible()
    dots.nth(1).click(force=True)
    expect(page.get_by_role("combobox", name="Taken for")).to_have_value("dogs")
    expect(page.locator("figure .note").first).to_have_text("3 of the first 4")
    at_rest(page)
    place = page.url
    pets.evaluate(measure="tnm")
    button(page, "Search with this picture: dogs/0.png").click()
    expect(page.get_by_text("11 results")).to_be_visible()
    assert "measure=irm" in page.url
    page.go_back()
    expect(page.get_by_role("combobox", name="Taken for")).to_have_value("dogs")
    expect(page.get_by_role("combobox", name="Look closer at")).to_have_value("IRM, perceptual")
    assert (page.url, run.id in place) == (place, True)

    page.get_by_text("New comparison").click()
    page.get_by_text("Sweep ε").click()
    typed = page.get_by_label("ε values")
    typed.fill("0.3 0.6")
    typed.press("Enter")
    at_rest(page)
    page.get_by_role("combobox", name="Probe sets").fill("paper")
    page.keyboard.press("Enter")
    expect(typed).to_have_attribute("placeholder", "0.35 0.52 0.7 0.88 1")
    expect(typed).to_have_value("0.3 0.6")
