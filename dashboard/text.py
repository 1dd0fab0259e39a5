"""Words for the page. What users typed or named stays as it is, whatever it looks like."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

import nearsight as ns

NO_CATEGORY = "No category"
_WAYS = {
    "auto": ("Automatic", "this very thing first, then the best that this collection has prepared"),
    "look": ("Similar look", "the same colours, textures and layout"),
    "subject": ("Same subject", "the same kind of thing"),
    "object": ("This very thing", "the same cover, building or picture"),
}
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, icons, emoji and arrows are found after escapes are read, so they must be split. An empty
# element does that, and unlike an invisible character it is not copied with the text.
_SHORTHAND = re.compile(r"(?i)(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[-<>~])(?=[-=>])")
SPLIT = ":small[]"


class Halt(Exception):
    """The page has shown all that it can for now. Unlike `st.stop`, the frame is still drawn."""


def literal(text: str) -> str:
    """Markdown that shows `text`."""
    pieces = _SHORTHAND.split(" ".join(text.split()))
    return SPLIT.join(_PUNCTUATION.sub(r"\\\g<0>", it) for it in pieces)


def plotted(text: str) -> str:
    """A Plotly label that shows `text`."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def abridged(text: str) -> str:
    """A Plotly label that leaves its figure room. Names differ most at their ends."""
    return plotted(text if len(text) <= 22 else f"{text[:12]}…{text[-9:]}")


def way_title(by: str) -> str:
    return _WAYS[by][0]


def way_summary(by: str) -> str:
    """What a way to search looks for, as the end of a sentence."""
    return _WAYS[by][1]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    if seconds < 90:
        return f"{seconds:.2g} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def size(count: int) -> str:
    """A number of bytes."""
    if count < 10**6:
        return f"{-(-count // 1000)} kB"
    return f"{count / 1e6:.1f} MB" if count < 10**9 else f"{count / 1e9:.1f} GB"


def warn(message: str) -> None:
    """A command that the message ends in is set as code, where it can be copied unchanged."""
    words, lead, command = message.partition("run: ")
    code = f"\n\n    {' '.join(command.splitlines())}" if command else ""
    st.warning(literal(words + lead) + code, icon=":material/error:")


@contextmanager
def plain_errors() -> Iterator[None]:
    """The one place where an error that the user can fix becomes text."""
    try:
        yield
    except ns.NearsightError as error:
        warn(str(error))
    except Halt:
        pass
