"""Times in Chromium, from a click to what it asked for."""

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


def _click_a_result(page: Page, rank: int) -> float:
    page.wait_for_timeout(_PAUSE)
    result = page.locator("figure").nth(rank)
    first = page.locator(f'figure:first-child[data-path="{result.get_attribute("data-path")}"]')
    button = result.locator("button.open")
    return seconds(lambda: (button.dispatch_event("click"), _await(page, first.count)))


def _move_epsilon(page: Page) -> float:
    page.wait_for_timeout(_PAUSE)
    heading = page.get_by_role("heading", name="Distance")
    before, slider = heading.inner_text(), page.get_by_role("slider").first
    return seconds(
        lambda: (slider.press("ArrowRight"), _await(page, lambda: heading.inner_text() != before))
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
    images = bench.collection("corel1k").images("buses")
    with served(home(), "-c", "corel1k") as url, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = signed_in(chromium, url, viewport={"width": 1400, "height": 900}).new_page()
        page.goto(f"/?like={images[0].path}")
        page.wait_for_timeout(5000)
        times = [_click_a_result(page, 5 + turn % 10) for turn in range(20)]
        report("click to results", spread_of(np.array(times)))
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
