"""Every control survives a double click, in the browser and on the server."""

import shutil
from itertools import cycle

import numpy as np
import pytest
from playwright.sync_api import expect

import nearsight as ns
from browsing import go
from clicking import ECHO, as_file, at_rest, button, double_click, in_dialog, upload
from photos import png

pytestmark = pytest.mark.browser

REPEATED = ("tick", "stPagination", "stNumberInput")  # People press these twice on purpose.
GAPS = (0, 60, 100, 150)  # Milliseconds.
CONTROLS = ":is(button, summary, [role=tab], label:has(input), [type=checkbox]):visible"
MAIN = "[data-testid=stMainBlockContainer]"
BAR, DIALOG = "[data-testid=stBottomBlockContainer]", "[role=dialog]"
UNDRAWN = "[class*=st-key-grid-]:not(:has(figure)), .stPlotlyChart:not(:has(.main-svg))"
LAYERS = f"{DIALOG}, dialog, [role=listbox], [data-testid=stPopoverBody]"
# Buttons that are alike but for their picture or figure are one kind. Other controls only choose
# something, so one of each of Streamlit's elements stands for the rest.
KINDS = """controls => controls.map(it => {
  if (it.disabled || it.matches("label input, [data-testid=stElementToolbar] *")) return null;
  if (it.matches("[type=checkbox], label:has([type=checkbox])")) return "tick";
  if (it.matches(".cards button")) return "cut-out";
  const element = it.closest("[data-testid=stElementContainer]")?.firstElementChild.dataset.testid;
  if (it.matches("summary, [role=tab], [data-testid=stPopoverButton]")) return it.tagName;
  if (element && !/^st(FormSubmit)?Button$/.test(element)) return element;
  return (it.ariaLabel || it.textContent).replace(/:? \\S+\\.png$/, "");
})"""
# For each page: its address, the part to try, and the buttons that bring that part up.
SCENES = {
    "search": [
        ("/?", MAIN, []),
        ("/?like=cats/0.png", MAIN, []),
        ("/explain?like=cats/0.png&other=cats/1.png", MAIN, []),
        ("/?like=cats/0.png&like=cats/1.png", BAR, ["tick"]),
        ("/?", DIALOG, ["tick", "Remove"]),
        ("/?", DIALOG, ["tick", "Give a category"]),
        ("/?", DIALOG, ["tick", "Keep in a set"]),
    ],
    "upkeep": [
        ("/duplicates?", MAIN, []),
        ("/compare?", MAIN, []),
        ("/compare?", DIALOG, ["Delete"]),
        ("/compare?", BAR, ["Delete", "Delete this comparison"]),
        ("/collections?", MAIN, []),
        ("/collections?trash=1", MAIN, []),
        ("/collections?trash=1", DIALOG, ["Empty the trash"]),
        ("/collections?", DIALOG, ["Rename"]),
        ("/collections?", DIALOG, ["Delete"]),
    ],
}


@pytest.fixture
def page(page):
    page.add_init_script(ECHO)
    return page


def restock(pets):
    """Undo what a click did, so that there are comparisons and trash for the next."""
    for item in ns.list_trash():
        ns.restore_from_trash(item)
    pets.set_defaults()
    for measure in ["emd", "irm", "tnm"][len(pets.runs()) :]:
        pets.evaluate(measure=measure)
    pets.set_category("owls/1.png", None)
    pets.set_category("owls/1.png", "birds")


def holdings():
    collections = [ns.Collection.open(it.name) for it in ns.list_collections()]
    held = {it.name: (len(it), len(it.runs()), it.defaults) for it in collections}
    return held | {"trash": len(ns.list_trash())}


def set_the_scene(page, address, within, steps):
    while layers := page.locator(LAYERS).count():
        page.keyboard.press("Escape")
        expect(page.locator(LAYERS)).not_to_have_count(layers)
        at_rest(page)
    go(page, f"{address}&collection=pets")
    for step in steps:
        if step == "tick":
            page.get_by_label("Select owls/0.png").check()
        else:
            button(page, step).click()
    page.locator(within).locator(CONTROLS).first.wait_for()
    at_rest(page)
    expect(page.locator(UNDRAWN)).to_have_count(0)


@pytest.mark.parametrize(
    "scenes", [SCENES["search"], pytest.param(SCENES["upkeep"], marks=pytest.mark.long)], ids=SCENES
)
def test_every_control_takes_a_double_click_as_one(page, folder, scenes):
    """One tab goes through them all, since loading a page costs more than ten clicks."""

    def seen():
        return controls.evaluate_all(KINDS), page.url, page.locator(LAYERS).count()

    shutil.copy(folder / "cats" / "0.png", folder / "copy.png")
    (pets := ns.Collection.create("pets")).index(folder)
    ns.Collection.create("zoo").index(folder / "owls")  # No click may touch it.
    restock(pets)
    tried, gaps = {None}, cycle(GAPS)
    page.goto("/collections")
    at_rest(page)
    for scene in scenes:
        controls = page.locator(scene[1]).locator(CONTROLS)
        set_the_scene(page, *scene)
        ready = seen()
        for kind in ready[0]:
            if kind in tried:
                continue
            if ready != seen():
                set_the_scene(page, *scene)
                ready = seen()
            if kind not in ready[0]:  # An earlier click has done its job.
                continue
            tried.add(kind)
            before = holdings()
            heard = double_click(controls.nth(ready[0].index(kind)), next(gaps))
            assert heard <= 1 or kind in REPEATED, kind
            after = holdings()
            lost = np.subtract(before["pets"][:2], after.get("pets", before["pets"])[:2])
            assert lost.max() <= 1, kind
            assert after["zoo"] == before["zoo"], kind
            if after != before:
                restock(pets)
                ready = None
        tried -= {"Delete", "Save", "Export", "Remove"}  # These act on something else next time.


def test_a_double_click_on_a_picture_or_on_why_does_what_one_click_does(page, pets):
    page.goto("/")
    double_click(button(page, "Search with this picture: dogs/2.png"), 60, echo=False)
    expect(page.get_by_text("11 results")).to_be_visible()
    assert page.url.endswith("like=dogs%2F2.png")
    double_click(button(page, "Explain this match"), 150, echo=False)
    expect(page.get_by_role("heading", name="Distance")).to_be_visible()


def test_a_double_click_deletes_one_comparison(page, pets):
    kept = pets.evaluate(measure="emd").run.id
    pets.evaluate(measure="irm")
    page.goto("/compare")
    button(page, "Delete").click()
    double_click(in_dialog(page, "Delete this comparison"), 150)
    expect(page.get_by_text("EMD, perceptual has")).to_be_visible()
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
