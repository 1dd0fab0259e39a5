"""Every control survives a double click, in the browser and on the server."""

import shutil
from itertools import cycle

import numpy as np
import pytest
from playwright.sync_api import TimeoutError, expect

import nearsight as ns
from clicking import ECHO, as_file, at_rest, button, double_click, in_dialog, upload
from photos import png

pytestmark = pytest.mark.browser

GAPS = (0, 60, 100, 150)  # Milliseconds.
CONTROLS = ":is(button, summary, [role=tab], label:has(input), [type=checkbox]):visible"
MAIN = "[data-testid=stMainBlockContainer]"
BAR, DIALOG = "[data-testid=stBottomBlockContainer]", "[role=dialog]"
UNDRAWN = "[class*=st-key-grid-]:not(:has(figure)), .stPlotlyChart:not(:has(.main-svg))"
# Controls that are alike but for their picture or figure are one kind.
KINDS = """controls => controls.map(it => {
  const idle = it.disabled || it.matches("label input, [data-testid=stElementToolbar] *");
  const name = (it.ariaLabel ?? it.textContent).replace(/:? \\S+\\.png$/, "");
  return idle ? null : `${it.matches("[type=checkbox], label") ? "tick" : "press"} ${name}`;
})"""


@pytest.fixture
def page(page):
    page.add_init_script(ECHO)
    return page


def stock(folder):
    """A collection with a copy, comparisons and trash, beside one that no click may touch."""
    for summary in ns.list_collections():
        ns.Collection.open(summary.name).delete()
    shutil.copy(folder / "cats" / "0.png", folder / "copy.png")
    pets = ns.Collection.create("pets")
    pets.index(folder)
    for measure in "emd", "irm", "tnm":
        pets.evaluate(measure=measure)
    ns.Collection.create("zoo").index(folder / "owls")
    ns.empty_trash()
    pets.set_category("owls/1.png", "birds")


def holdings():
    collections = [ns.Collection.open(it.name) for it in ns.list_collections()]
    return {it.name: (len(it), len(it.runs()), it.defaults) for it in collections}


@pytest.mark.parametrize(
    ("address", "within", "steps"),
    [
        ("/", MAIN, []),
        ("/?like=cats/0.png", MAIN, []),
        ("/?like=cats/0.png&like=cats/1.png", BAR, ["tick"]),
        ("/", DIALOG, ["tick", "Remove"]),
        ("/", DIALOG, ["tick", "Give a category"]),
        ("/explain?like=cats/0.png&other=cats/1.png", MAIN, []),
        ("/compare", MAIN, []),
        ("/compare", DIALOG, ["Delete"]),
        ("/compare", BAR, ["Delete", "Delete this comparison"]),
        ("/duplicates", MAIN, []),
        ("/collections", MAIN, []),
        ("/collections?trash=1", MAIN, []),
        ("/collections?trash=1", DIALOG, ["Empty the trash"]),
        ("/collections", DIALOG, ["Delete"]),
        ("/collections", DIALOG, ["Rename"]),
    ],
    ids=str,
)
def test_every_control_takes_a_double_click_as_one(page, folder, address, within, steps):
    def set_the_scene():
        page.goto(address)
        page.get_by_text("Running on the").wait_for()
        expect(page.get_by_role("progressbar")).to_have_count(0)
        for step in steps:
            (
                page.get_by_label("Select owls/0.png") if step == "tick" else button(page, step)
            ).click()
        page.locator(within).locator(CONTROLS).first.wait_for()
        at_rest(page)
        expect(page.locator(UNDRAWN)).to_have_count(0)
        return seen()

    def seen():
        layers = page.locator(f"{DIALOG}, [role=listbox], [data-testid=stPopoverBody]").count()
        return controls.evaluate_all(KINDS), page.url, layers

    stock(folder)
    controls = page.locator(within).locator(CONTROLS)
    scene = set_the_scene()
    for kind, gap in zip(dict.fromkeys(filter(None, scene[0])), cycle(GAPS)):
        if scene != seen():
            scene = set_the_scene()
        before = holdings()
        try:
            heard = double_click(controls.nth(scene[0].index(kind)), gap, timeout=1000)
        except TimeoutError:  # The last click took effect late.
            scene = set_the_scene()
            heard = double_click(controls.nth(scene[0].index(kind)), gap)
        assert heard <= 1 or kind.startswith("tick"), kind
        after = holdings()
        lost = np.subtract(before["pets"][:2], after.get("pets", before["pets"])[:2])
        assert lost.max() <= 1, kind
        assert after["zoo"] == before["zoo"], kind
        if after != before:
            stock(folder)
            scene = None


@pytest.mark.parametrize("gap", [60, 150])
def test_a_double_click_on_a_picture_or_on_why_does_what_one_click_does(page, pets, gap):
    page.goto("/")
    double_click(button(page, "Search with this picture: dogs/2.png"), gap, echo=False)
    expect(page.get_by_text("12 results")).to_be_visible()
    expect(page.locator("figure").first).to_have_attribute("data-path", "dogs/2.png")
    double_click(button(page, "Explain this match"), gap, echo=False)
    expect(page.get_by_role("heading", name="Distance")).to_be_visible()


def test_a_double_click_deletes_one_comparison(page, pets):
    kept = pets.evaluate(measure="emd").run.id
    pets.evaluate(measure="irm")
    page.goto("/compare")
    button(page, "Delete").click()
    double_click(in_dialog(page, "Delete this comparison"), 150)
    expect(page.get_by_role("heading", name="EMD, perceptual has")).to_be_visible()
    assert [run.id for run in pets.runs()] == [kept]


@pytest.mark.parametrize("gap", [0, 150])
def test_a_double_click_creates_one_whole_collection(page, pets, gap):
    page.goto("/collections?new=1")
    upload(page, [as_file(f"{seed}.png", png(seed)) for seed in range(40)])
    double_click(button(page, "Create and index"), gap)
    expect(button(page, "pictures 40")).to_be_visible()
    assert [(it.name, it.images) for it in ns.list_collections()] == [
        ("pets", 12),
        ("pictures", 40),
    ]
