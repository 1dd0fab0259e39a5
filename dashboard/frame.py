"""What every page shares: its title, the choice of collection, and what is amiss with it."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, dialogs, indexing, question, undoing
from nearsight.dashboard.catching_up import QUIET_WORK
from nearsight.dashboard.presses import pressed, watch_presses
from nearsight.dashboard.text import Halt, literal, plain_errors, warn


def draw(title: str, page: Callable[[], None]) -> None:
    """Run a page inside its frame."""
    watch_presses()
    address.rejected().clear()
    st.session_state.arrived = st.session_state.get("title") != title
    st.session_state.title = title
    if just_arrived():
        undoing.offer()
    with plain_errors():
        _header(title)
        address.watch_history()
        QUIET_WORK.notice(st.session_state.opened)
        messages = st.empty()
        with plain_errors():
            page()
        if reasons := dict.fromkeys(address.rejected().values()):
            with messages:
                warn(f"{' '.join(reasons)} The page goes on without it.")
    undoing.bar()
    dialogs.draw()


def _header(title: str) -> None:
    """A tab keeps to the collection that it showed, whatever another tab does with its name."""
    state = st.session_state
    listed = state.summaries = {it.name: it for it in ns.list_collections()}
    asked, last = address.text("collection"), state.get("collection")
    if state.get("opened") is not None and asked in (None, last):
        name = _present_name(state.opened)
        if name is None:
            _title(title, None)
            raise _deleted(state.collection)
        news = f'"{last}" has been renamed "{name}".' * (name != last)
    else:
        wishes = [asked, last, st.secrets["nearsight"]["collection"], *listed]
        name = next((it for it in wishes if it in listed), None)
        state.opened = None if name is None else ns.Collection.with_id(listed[name].id)
        news = f'There is no collection named "{asked}".' * (asked not in (None, name))
    state.collection = name
    _title(title, name)
    if news:
        warn(news)
    if asked not in (None, last, name):  # The rest of the address was meant for another one.
        address.replace(collection=name)
    elif asked is None and last == name:  # A link in the navigation has emptied the address.
        address.change(**{address.FILTER: state.get("filter")} | address.current())
    elif asked != name and (asked or last):  # On a first visit, the browser adds the name.
        address.change(collection=name)
    state.filter = address.texts(address.FILTER)


def _present_name(collection: ns.Collection) -> str | None:
    with suppress(ns.NearsightError):
        return collection.name
    return None


def _switch(name: str) -> None:
    address.switch_to(name, **question.carried_over())


def _title(title: str, name: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(title, width="stretch")
        if summaries():
            st.selectbox(
                "Collection",
                list(summaries()),
                index=None if name is None else 0,
                icon=":material/photo_library:",
                label_visibility="collapsed",
                width=220,
                **address.bound("collection", name, write=_switch),
            )


def _deleted(name: str) -> Halt:
    """No page is drawn, so whatever was pressed on it does nothing."""
    reused = name in summaries()
    advice = "It was deleted somewhere else, so nothing was done here. The trash may still have it."
    advice += " Another collection has that name now." * reused
    if notice(literal(f'"{name}" is gone'), advice, "Open the new one" if reused else "Go on"):
        address.switch_to(name if reused else None)
        st.rerun()
    return Halt()


def summaries() -> dict[str, ns.Summary]:
    listed: dict[str, ns.Summary] = st.session_state.summaries
    return listed


def chosen() -> ns.Summary | None:
    return summaries().get(st.session_state.collection)


def opened() -> ns.Collection:
    """The collection that `chosen` sums up."""
    collection: ns.Collection = st.session_state.opened
    return collection


def just_arrived() -> bool:
    """Whether this page has just been loaded, or come to from another."""
    return bool(st.session_state.arrived)


def notice(title: str, advice: str, button: str = "") -> bool:
    """A panel for where there is nothing to show. It says whether its `button` was pressed."""
    with st.container(border=True, horizontal_alignment="center", key="notice"):
        st.subheader(title, text_alignment="center")
        st.caption(advice, text_alignment="center", width=520)
        return bool(button) and st.button(button, type="primary")


def next_step(title: str, advice: str, label: str, page: str, **values: object) -> Halt:
    """Fill an empty page with what to do about it. The caller raises the result."""
    if notice(title, advice, label):
        address.visit(page, **values)
    return Halt()


def check_defaults(collection: ns.Collection) -> None:
    """A program with measures or probes of its own may have made one of them the default."""
    try:
        collection.resolve()
    except ns.NearsightError as error:
        with st.container(horizontal=True, vertical_alignment="center"):
            warn(f"This collection's defaults do not work here, so Nearsight's are used. {error}")
            if pressed("Reset its defaults", collection.defaults):
                collection.set_defaults()
                st.rerun()


def collection() -> ns.Collection:
    """The chosen collection, if it can be searched."""
    if summary := chosen():
        busy = indexing.follow(opened(), summary)
        if len(opened()):  # Indexing may have ended since the summary was made.
            check_defaults(opened())
            return opened()
        if busy:
            st.button("Show what is in so far")
        if busy or opened().unfinished:
            raise Halt
    advice = "Bring a folder of pictures or a ZIP, or start with the demo."
    raise next_step("No pictures yet", advice, "Add pictures", "collections", new=not summary)
