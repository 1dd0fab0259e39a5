"""What the server relies on in Streamlit, and what a user's own settings cannot change."""

import inspect
import select
import socket

import pytest
from playwright.sync_api import expect
from streamlit.web import bootstrap

from browsing import served


def test_the_private_load_config_options_still_takes_the_settings():
    assert list(inspect.signature(bootstrap.load_config_options).parameters) == ["flag_options"]


@pytest.mark.browser
@pytest.mark.parametrize("place", ["a config file", "the environment"])
def test_a_users_theme_fetches_nothing_and_dark_mode_stays(browser, home, place):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        theme = {"base": f"{url}/theme.toml", "font": f"Mine:{url}/font.css"}
        variables = {f"STREAMLIT_THEME_{name.upper()}": value for name, value in theme.items()}
        if place == "a config file":
            lines = [f'{name} = "{value}"' for name, value in theme.items()]
            faces = f'fontFaces = [{{ family = "Mine", url = "{url}/mine.woff2" }}]'
            (home / ".streamlit").mkdir()
            (home / ".streamlit/config.toml").write_text("\n".join(["[theme]", *lines, faces]))
            variables = {}
        with served(home, **variables) as address, browser.new_page(color_scheme="dark") as page:
            page.goto(address)
            expect(page.get_by_text("No pictures yet")).to_be_visible()
            expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 19, 24)")
        assert select.select([listener], [], [], 0)[0] == []
