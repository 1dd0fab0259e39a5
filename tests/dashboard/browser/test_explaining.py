"""Pointing at an explanation, in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import nearsight as ns
from clicking import at_rest
from things import jpeg, poster, slanted

pytestmark = pytest.mark.browser


def lit(page):
    return page.locator(".lit .outline").evaluate_all("all => all.map(it => it.getAttribute('d'))")


def shapes(card):
    return card.locator(".edge").evaluate_all("all => all.map(it => it.getAttribute('d'))")


def tap(control):
    control.scroll_into_view_if_needed()
    area, finger = control.bounding_box(), control.page.context.new_cdp_session(control.page)
    spot = {"x": area["x"] + area["width"] / 2, "y": area["y"] + area["height"] / 2}
    finger.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [spot]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_cutout_lights_its_parts_by_mouse_by_keyboard_and_by_touch(page, pets):
    page.goto("/explain?like=cats/0.png&other=cats/1.png&measure=emd")
    cards, caption = page.locator(".cards button"), page.locator(".captions .shown")
    expect(caption).to_contain_text("What matched is outlined")
    at_rest(page)
    matched, amounts = lit(page), page.locator(".cards .amount").all_inner_texts()
    distance = pets.explain("cats/0.png", "cats/1.png", measure="emd").distance
    assert f"{sum(map(float, amounts)):.3f}" == f"{distance:.3f}"

    cards.nth(1).hover()
    assert lit(page) == shapes(cards.nth(1)) != matched
    expect(caption).to_have_text(re.compile("of the area is matched here"))
    page.mouse.move(0, 0)
    assert lit(page) == matched

    cards.nth(1).focus()
    page.keyboard.press("ArrowRight")
    assert lit(page) == shapes(cards.nth(2))
    page.keyboard.press("Enter")
    at_rest(page)
    cards.nth(2).blur()
    expect(cards.nth(2)).to_have_attribute("aria-pressed", "true")
    assert lit(page) == shapes(cards.nth(2))
    cards.nth(2).press("Escape")
    expect(page.locator(".cards [aria-pressed=true]")).to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 760})
    tap(cards.last)
    expect(cards.last).to_have_attribute("aria-pressed", "true")
    assert lit(page) == shapes(cards.last)
    expect(page.locator(".view")).to_be_in_viewport(ratio=1)


def test_the_same_thing_has_its_points_its_outline_and_can_be_laid_over(page):
    cover, things = poster(1), ns.Collection.create("things")
    corners = [(270, 30), (300, 250), (110, 270), (90, 60)]
    photo, _ = slanted(cover, corners, poster(9, (400, 300)))
    things.upload([("cover.jpg", jpeg(cover)), ("photo.jpg", jpeg(photo))])
    page.goto("/explain?like=cover.jpg&other=photo.jpg&by=object")
    expect(page.get_by_role("heading").nth(1)).to_contain_text("This is the same thing")
    drawn = page.locator(".matching").first
    expect(drawn.locator(".many > g").nth(9)).to_be_attached()
    left = float(drawn.locator("#picture-1").get_attribute("x"))  # It is drawn at its own size.
    outline = drawn.locator(".outline").last.get_attribute("d").strip("MZ").split()
    assert np.array(outline, float).reshape(-1, 2) - (left, 0) == pytest.approx(
        np.array(corners), abs=3
    )
    expect(drawn.locator(".overlay")).to_have_css("opacity", "0")
    page.get_by_label("Lay the query over").press("End")
    expect(drawn.locator(".overlay")).to_have_css("opacity", "1")
    distance = things.search("cover.jpg", by="object").hits[1].distance
    expect(page.locator(".total")).to_contain_text(f"= distance {distance:.3f}")
