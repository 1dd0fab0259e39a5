"""Our styles and scripts name some of Streamlit's elements, which a new version may rename."""

import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from clicking import as_file, button, upload
from photos import png

pytestmark = pytest.mark.browser

NAMED_ON = {
    "/?like=0.png&like=1.png": [
        "stMainBlockContainer",
        "stBottomBlockContainer",
        "stImage",
        "stNumberInput",
    ],
    "/": ["stPagination", "stButton", "stIconMaterial"],
    "/collections": [
        "stFileUploader",
        "stFileChip",
        "stForm",
        "stFormSubmitButton",
        "stDataFrame",
        "stElementToolbar",
        "stHeaderActionElements",
    ],
}


def test_streamlit_still_has_each_element_that_we_name(page, pets):
    sources = [files("nearsight.dashboard") / name for name in ("app.css", "presses.js")]
    used = re.findall(r'data-testid="?(\w+)', "".join(it.read_text("utf-8") for it in sources))
    assert set(used) == {name for names in NAMED_ON.values() for name in names}
    pets.upload({f"{it}.png": png(it % 2) for it in range(50)}, labels=b"path,category\nno.png,a\n")
    for address, names in NAMED_ON.items():
        page.goto(address)
        if "like" in address:
            page.locator("figure").get_by_role("checkbox").first.check()
            button(page, "Measures").click()
        if "collections" in address:
            upload(page, as_file("new.png", png(9)))
        for name in names:
            expect(page.get_by_test_id(name).first).to_be_attached()


def test_a_thumbnail_is_served_only_for_the_content_that_its_address_names(page, pets, folder):
    page.goto("/")
    address = page.locator("figure img").first.get_attribute("src")
    assert page.request.get(address).body() == pets.thumbnail(pets.images()[0])
    (folder / "cats" / "0.png").write_bytes(png(77))
    pets.index()
    assert page.request.get(address).status == page.request.get("/thumbnail").status == 404
