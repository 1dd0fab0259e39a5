"""Times in Chromium, from a click to what it asked for."""

import re
import shutil
from collections.abc import Callable

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.bench import Bench, duration, report, seconds, spread_of
from browsing import QUIET, served, signed_in
from nearsight.home import home

_PAUSE = 700  # Milliseconds between actions, as when a person looks at the page.
_PAGES = {
    "/": "figure",
    "/compare": "text=New comparison",
    "/explore": ".js-plotly-plot",
    "/duplicates": "text=/[Nn]o duplicates|to keep/",
    "/collections": "text=Rescan",
}


def _press(page: Page, hint: str, rank: int) -> float:
    """The picture becomes an example, so the new results are there once it has left them."""
    page.wait_for_timeout(_PAUSE)
    cards = page.locator("figure")
    path = cards.nth(rank).get_attribute("data-path")
    button = page.get_by_role("button", name=f"{hint}: {path}").element_handle()
    gone = cards.and_(page.locator(f'[data-path="{path}"]'))
    return seconds(
        lambda: (
            button.dispatch_event("click"),
            _await(page, lambda: not gone.count() and cards.count()),
        )
    )


def _move_epsilon(page: Page) -> float:
    page.wait_for_timeout(_PAUSE)
    caption = page.get_by_text(re.compile(r"^Distance \d"))
    before, slider = caption.inner_text(), page.get_by_role("slider").first
    return seconds(
        lambda: (slider.press("ArrowRight"), _await(page, lambda: caption.inner_text() != before))
    )


def _await(page: Page, happened: Callable[[], object]) -> None:
    """Playwright's own waits back off to 500 ms between looks."""
    for _ in range(3000):
        if happened():
            return
        page.wait_for_timeout(10)
    raise TimeoutError("The page did not change.")


def browser(bench: Bench) -> None:
    """The dashboard on corel1k."""
    collection = bench.collection("corel1k")
    collection.prepare(by="auto")
    images = collection.images("buses")
    with served(home(), "-c", "corel1k") as url, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = signed_in(chromium, url, viewport={"width": 1400, "height": 900}).new_page()
        for by in "auto", "look":
            page.goto(f"/?like={images[0].path}&by={by}")
            page.wait_for_timeout(5000)
            times = [_press(page, "Search with this picture", 5 + it % 10) for it in range(20)]
            report(f"click to results, by {by}", spread_of(np.array(times)))
            times = [_press(page, "More like this", 0) for _ in range(5)]
            report(f"More to results, by {by}", spread_of(np.array(times)))
        page.goto(f"/?like={images[0].path}&by=look")
        page.get_by_role("button", name="Explain this match").nth(1).click()
        report("moving ε on Explain", spread_of(np.array([_move_epsilon(page) for _ in range(10)])))
        for path, sign in _PAGES.items():
            taken = seconds(
                lambda path=path, sign=sign: (
                    page.goto(path),
                    _await(page, page.locator(sign).count),
                )
            )
            report(f"loading {path} afresh", duration(taken))
