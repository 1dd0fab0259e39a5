"""Pointing at an explanation, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from clicking import at_rest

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
