"""The Search page by mouse, keyboard and touch. Each test keeps to one tab, as loading is slow."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from browsing import go
from clicking import as_file, at_rest, button
from photos import png

pytestmark = pytest.mark.browser


def asked(page):
    """The address, once the page has answered, without its collection."""
    at_rest(page)
    return {
        name: it for name, it in parse_qs(urlsplit(page.url).query).items() if name != "collection"
    }


def card(page, path):
    return page.locator(f'figure[data-path="{path}"]')


def touch(page, *points):
    """Put a finger down at the first point, move it through the rest, and lift it."""
    screen = page.context.new_cdp_session(page)
    for at, (x, y) in enumerate(points):
        event = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        screen.send("Input.dispatchTouchEvent", event)
    if points[1:]:  # A finger lifted in motion makes a fling, and the next tap only stops that.
        page.wait_for_timeout(300)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def spot(control, across=0.5, down=0.5):
    area = control.bounding_box()
    return area["x"] + across * area["width"], area["y"] + down * area["height"]


def test_refining_changes_nothing_unasked(page, pets):
    page.goto("/?like=cats/0.png&box=0,0,48,40&by=look")
    boxed = {"box": ["0,0,48,40"], "by": ["look"]}
    button(page, "More like this: cats/1.png").click()
    expect(card(page, "cats/1.png")).to_have_count(0)
    assert asked(page) == {"like": ["cats/0.png", "cats/1.png"], **boxed}

    button(page, "Less like this: dogs/0.png").focus()
    page.keyboard.press("Enter")
    expect(card(page, "dogs/0.png")).to_have_count(0)
    assert asked(page)["unlike"] == ["dogs/0.png"]
    expect(page.locator("figure button:focus")).to_have_text("Less")

    button(page, "Add an example").click()
    files = [as_file("notes.jpg", b"words"), as_file("mine.png", png(9))]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg")
    expect(page.locator(".st-key-examples")).to_contain_text("mine.png")
    expect(page.locator(".st-key-lead")).to_contain_text("cats/0.png")
    expect(page.locator("input[type=file]")).to_have_count(0)
    assert asked(page).items() >= boxed.items()

    go(page, "/?like=cats/0.png&epsilon=0.3&beside=tnm&beside=emd")
    before = asked(page)
    button(page.locator(".st-key-grid-results-emd"), "Explain this match").click()
    button(page, "Results").click()
    expect(page.get_by_text("tNM, perceptual, ε 0.3")).to_be_visible()
    assert asked(page) == before

    button(page, "View large: cats/1.png").click()
    button(page.locator(".viewer"), "More").click()
    expect(card(page, "cats/1.png")).to_have_count(0)
    assert asked(page) == before | {"like": ["cats/0.png", "cats/1.png"]}


def test_a_phone_shows_whole_results_at_once_and_takes_touches(page, pets):
    pets.upload({"tall.png": png(7, size=(40, 120))})
    page.set_viewport_size({"width": 375, "height": 667})
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.goto("/?like=cats/0.png")
    expect(page.locator("figure .frame").first).to_be_in_viewport(ratio=0.5)
    picture, frame = (card(page, "tall.png").locator(it).bounding_box() for it in ("img", ".frame"))
    assert picture["height"] == pytest.approx(3 * picture["width"], abs=1)
    assert picture["height"] == pytest.approx(frame["height"], abs=1)

    at_rest(page)
    stage = page.locator(".stage")
    touch(page, *(spot(stage, 0.25 + step / 20, 0.1 + step / 5) for step in range(5)))
    expect(page.get_by_text("Part of a picture")).to_be_visible()
    box = [int(it) for it in asked(page)["box"][0].split(",")]
    assert box == pytest.approx([24, 6, 19, 51], abs=1)

    for name, slot in ("More", "like"), ("Less", "unlike"):
        at_rest(page)
        path = page.locator("figure").first.get_attribute("data-path")
        control = button(page, f"{name} like this: {path}")
        control.scroll_into_view_if_needed()
        touch(page, spot(control))
        expect(card(page, path)).to_have_count(0)
        assert path in asked(page)[slot]
