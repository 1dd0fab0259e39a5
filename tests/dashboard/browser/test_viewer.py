"""Any picture opens large."""

import io
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import nearsight as ns
from browsing import fetch, go
from clicking import at_rest, button, in_dialog
from photos import photo, png

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)> *a*"


def naming(image, collection="pets", **more):
    return urlencode({"collection": collection, "path": image.path, "digest": image.digest} | more)


def test_the_viewer_zooms_lists_fields_and_goes_through_the_whole_list(page, pets, folder):
    Image.fromarray(photo(0)).resize((4400, 2000)).save(folder / "big.tif", compression="tiff_lzw")
    (folder / "cats" / "0.png").write_bytes(png(77))  # The browser may have the usual one cached.
    pets.index()
    pets.upload({f"z{it:02}.png": png(it % 2, size=(24, 16)) for it in range(49)})
    pets.set_field("big.tif", "title", MARKUP)
    (folder / "cats" / "0.png").unlink()
    viewer = page.get_by_role("dialog", name="Viewer")
    picture, place = viewer.locator("img").last, viewer.locator(".viewer-place")

    page.goto("/")
    button(page, "View large: big.tif").click()
    expect(picture).to_have_js_property("naturalWidth", 2200)
    expect(viewer.locator("dd").first).to_have_text(MARKUP)
    picture.dblclick()
    expect(picture).to_have_js_property("naturalWidth", 4400)
    assert picture.bounding_box()["width"] == 4400
    with page.expect_download() as download:
        viewer.get_by_role("link", name="Download the original").click()
    assert download.value.suggested_filename == "big.tif"
    assert download.value.path().read_bytes() == (folder / "big.tif").read_bytes()

    page.keyboard.press("ArrowRight")
    expect(viewer.get_by_role("status")).to_contain_text("only a preview")
    expect(picture).to_have_js_property("naturalWidth", 96)
    expect(viewer.get_by_role("link")).to_have_count(0)
    area = viewer.locator(".viewer-area")
    area.drag_to(area, source_position={"x": 600, "y": 99}, target_position={"x": 300, "y": 99})
    expect(place).to_have_text("3 of 62")
    page.keyboard.press("Escape")

    button(page, "View large: z46.png").click()  # The last on its page.
    page.keyboard.press("ArrowRight")
    expect(viewer.get_by_role("heading")).to_have_text("z47.png")
    button(viewer, "Search with this picture").click()
    page.wait_for_url("**like=z47.png*")

    go(page, "/?collection=pets&like=dogs/0.png")
    button(page, "View large: dogs/1.png").click()
    expect(viewer.locator("img").first).to_have_attribute("alt", "dogs/0.png")
    expect(picture).to_have_attribute("alt", "dogs/1.png")
    page.keyboard.press("Escape")

    page.get_by_label("Select dogs/1.png").check()
    button(page, "Remove").click()
    in_dialog(page, "View large: dogs/1.png").click()
    button(viewer, "Zoom in").click()
    page.keyboard.press("Escape")
    expect(viewer).to_have_count(0)
    at_rest(page)
    expect(in_dialog(page, "Remove 1 picture")).to_be_visible()


def test_the_viewer_serves_only_the_collection_s_pictures_behind_the_token(
    context, server, pets, folder
):
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(photo(0)).save(folder / 'a "page".html.jpg', exif=turned)
    pets.index()
    image, get = pets.images()[0], context.request.get
    shown = Image.open(io.BytesIO(get(f"/viewer/picture?{naming(image)}").body()))
    assert shown.size == (64, 96)
    assert np.abs(np.asarray(shown, float) - ns.read_picture(image).rgb).mean() < 3
    saved = get(f"/viewer/original?{naming(image)}").headers["content-disposition"]
    assert saved == "attachment; filename*=UTF-8''a%20%22page%22.html.jpg"
    wrong = [naming(image, path=image.file), naming(image, digest="0"), "upload=0", ""]
    for route in "picture", "original", "details":
        assert fetch(server[1], f"/viewer/{route}?{naming(image)}", {}).status == 401
        assert [get(f"/viewer/{route}?{it}").status for it in wrong] == [404] * 4
    assert fetch(server[1], "/viewer/slides?collection=pets&start=0", {}).status == 401
    assert get("/viewer/slides?collection=pets&start=0&where=nonsense").status == 404
