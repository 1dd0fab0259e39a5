"""An action applies to what the person saw when they chose it, or it does not run."""

import pytest
from playwright.sync_api import expect

import nearsight as ns
from clicking import as_file, button, in_dialog, upload
from photos import png, write_photos

pytestmark = pytest.mark.browser

HOLD_ONE_MESSAGE = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    const copy = message.slice();
    WebSocket.prototype.send = send;
    window.letGo = () => this.send(copy);
  };
}"""


@pytest.fixture
def other(folder):
    """The first collection by name, with the same paths, and a removed picture."""
    other = ns.Collection.create("aardvarks")
    other.index(folder)
    other.remove_images(["owls/3.png"])
    return other


def ready_to(page, action):
    """Open the pets, and return the button that would do this."""
    ns.Collection.open("pets").remove_images("dogs/3.png")
    page.goto("/collections?collection=pets")
    if action == "Apply it":
        page.get_by_role("tab", name="Labels").click()
        labels = page.get_by_label("A labels file").locator("input")
        labels.set_input_files(as_file("labels.csv", b"path,category\ncats/0.png,lions\n"))
        page.get_by_test_id("stFileChip").wait_for()
    if action == "Bring back":
        page.get_by_role("tab", name="Removed").click()
    expect(button(page, action)).to_be_enabled()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    return button(page, action)


@pytest.mark.parametrize("action", ["Delete", "Apply it", "Bring back"])
def test_a_tab_whose_collection_was_replaced_does_nothing(page, pets, other, action):
    control = ready_to(page, action)
    pets.delete()
    other.rename("pets")
    before = other.images()
    control.click()
    expect(page.get_by_text("Another collection has that name now")).to_be_visible()
    button(page, "Open the new one").click()
    expect(page.get_by_text("11 pictures in 3 categories")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert other.images() == before


def test_a_tab_follows_its_collection_through_a_rename(page, pets, other):
    control = ready_to(page, "Apply it")
    pets.rename("zoo")
    other.rename("pets")
    control.click()
    expect(page.get_by_text('"pets" has been renamed "zoo"')).to_be_visible()
    expect(page.get_by_text("1 picture labelled")).to_be_visible()
    assert [it.image("cats/0.png").category for it in (pets, other)] == ["lions", "cats"]


def test_an_open_dialog_does_not_delete_the_next_holder_of_the_name(page, pets, other):
    ready_to(page, "Delete").click()
    in_dialog(page, "Delete it").wait_for()
    pets.delete()
    other.rename("pets")
    in_dialog(page, "Delete it").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    assert len(other) == 11


def test_ticks_do_not_pass_to_a_new_collection_of_the_same_name(page, pets, other):
    page.goto("/?collection=pets")
    page.get_by_label("Select cats/0.png").check()
    expect(page.get_by_text("1 selected")).to_be_visible()
    pets.delete()
    other.rename("pets")
    button(page, "Remove").click()
    button(page, "Open the new one").click()
    page.get_by_label("Select dogs/0.png").check()
    expect(page.get_by_text("1 selected")).to_be_visible()
    expect(page.get_by_label("Select cats/0.png")).not_to_be_checked()


def test_the_remove_dialog_shows_ticks_from_other_pages_and_can_spare_them(page, pets):
    page.goto("/")
    for path in "owls/0.png", "owls/1.png":
        page.get_by_label(f"Select {path}").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    page.get_by_placeholder("Find by name").fill("cats")
    page.keyboard.press("Enter")
    expect(page.locator("figure")).to_have_count(4)
    page.get_by_label("Select cats/0.png").check()
    expect(page.get_by_text("3 selected, 2 not on this page")).to_be_visible()
    button(page, "Remove").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".name")).to_have_text(["owls/0.png", "owls/1.png", "cats/0.png"])
    expect(dialog.locator("img").first).to_have_js_property("naturalWidth", 96)
    dialog.get_by_label("Select owls/0.png").uncheck()
    in_dialog(page, "Remove 2 pictures").click()
    expect(page.locator("figure")).to_have_count(3)
    assert [it.path for it in pets.images("owls")] == ["owls/0.png", "owls/2.png", "owls/3.png"]


def test_a_tick_does_not_pass_to_a_new_picture_of_the_same_name(page, pets, folder):
    page.goto("/")
    for path in "cats/0.png", "dogs/0.png":
        page.get_by_label(f"Select {path}").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    button(page, "Remove").click()
    in_dialog(page, "Remove 2 pictures").wait_for()
    (folder / "cats" / "0.png").write_bytes(png(77))
    pets.index()
    in_dialog(page, "Remove 2 pictures").click()
    expect(in_dialog(page, "Remove 1 picture")).to_be_visible()
    assert len(pets) == 12


def test_indexing_cannot_start_while_files_are_uploading(page):
    page.goto("/collections")
    upload(page, as_file("first.png", png(0)))
    create, held = button(page, "Create and index"), []
    expect(create).to_be_enabled()
    page.route("**/upload_file/**", lambda route: held.append(route))
    page.evaluate(HOLD_ONE_MESSAGE)
    page.locator("input[type=file]").first.set_input_files(as_file("second.png", png(1)))
    page.wait_for_function("() => Boolean(window.letGo)")
    page.get_by_text("Create and index").first.click(force=True)
    with page.expect_request("**/upload_file/**"):
        page.evaluate("letGo()")
    expect(create).to_be_disabled()
    page.get_by_role("textbox", name="Name").press("Enter")
    held[0].continue_()
    create.click()
    expect(page.get_by_text("2 added")).to_be_visible()


def test_a_file_that_failed_to_upload_is_pointed_out(page):
    page.goto("/collections")
    page.route("**/upload_file/**", lambda route: route.abort())
    upload(page, as_file("first.png", png(0)))
    page.wait_for_function("""() => getComputedStyle(
      document.querySelector("[data-testid=stFileUploader]"), "::after"
    ).content.includes("left out")""")


def test_folders_that_are_uploaded_together_each_keep_their_category(page, tmp_path):
    write_photos(tmp_path, {"cats": 2, "dogs": 3})
    page.goto("/collections")
    page.get_by_text("A folder", exact=True).click()
    page.get_by_text("Upload directories").wait_for()
    for name in "cats", "dogs":
        upload(page, tmp_path / name)
    expect(page.get_by_test_id("stFileChip")).to_have_count(5)
    button(page, "Create and index").click()
    expect(page.get_by_text("5 added")).to_be_visible()
    [made] = ns.list_collections()
    assert ns.Collection.open(made.name).categories() == {"cats": 2, "dogs": 3}


def test_an_upload_keeps_its_own_name_when_another_browser_sends_the_same_bytes(new_tab, pets):
    tabs = {"mine.png": new_tab(), "secret.png": new_tab()}
    for name, tab in tabs.items():
        tab.goto("/")
        button(tab, "Use your own picture").click()
        tab.locator("input[type=file]").set_input_files(as_file(name, png(9)))
        expect(tab.get_by_text("12 results")).to_be_visible()
    tabs["mine.png"].reload()
    expect(tabs["mine.png"].locator(".st-key-lead")).to_contain_text("mine.png")
