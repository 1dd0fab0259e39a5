"""Ticked pictures, and what can be done with them."""

from collections.abc import Iterable, Sequence
from typing import NoReturn

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, dialogs, question, undoing
from nearsight.dashboard.components import exporting, filtering
from nearsight.dashboard.components.grid import Card, Selection, grid, page_of
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, literal, warn

Images = list[ns.Image]
Groups = list[Images]
_MOST_EXAMPLES = 50  # Each is in the address, which servers limit in length.
_REVIEWED = 10  # The pictures that a dialog shows at a time.


def selection(collection: ns.Collection) -> Selection:
    """One for each collection. It lasts from page to page.

    A tick is for a picture and not for its name, so it goes if that is removed or replaced.
    """
    selections: dict[ns.Collection, tuple[int, Selection]] = st.session_state.setdefault(
        "selections", {}
    )
    revision = collection.revision
    checked_at, ticked = selections.get(collection, (revision, Selection()))
    if ticked and checked_at != revision:
        kept = collection.images_at(list(ticked.values()))
        ticked.clear()
        ticked.update((it.path, it) for it in kept)
    selections[collection] = revision, ticked
    return ticked


def select(collection: ns.Collection, images: Iterable[ns.Image]) -> None:
    """Tick these too."""
    selection(collection).update((it.path, it) for it in images)


def note_copies(collection: ns.Collection, groups: Groups) -> None:
    """From now on, removing some of a group passes their labels to the best that is left."""
    st.session_state.copies = {collection: groups}


def _review(collection: ns.Collection, images: Images, shown: set[str]) -> Images:
    """Show what a dialog is about to act on, and return those that are still ticked."""
    ticked = selection(collection)
    if unseen := sum(it.path not in shown for it in images):
        told = f"Not on the page behind this: {counted(unseen, 'picture')}, shown first."
        st.markdown(f"**{told}** Untick any to leave it as it is.")
    images, holder = sorted(images, key=lambda it: it.path in shown), st.container()
    cards = [Card(it) for it in images[page_of(len(images), _REVIEWED, "review")]]
    with holder:
        grid(collection, cards, "review", None, (), ticked, 120, whole=True)
    return [ticked[it.path] for it in images if it.path in ticked]


def _name_for(label: str, known: Iterable[str], key: str) -> str:
    """A name that is typed, or filled in from a list. A list alone would drop it on Tab."""

    def fill() -> None:
        state = st.session_state
        state[key], state[f"{key}-known"] = state.get(f"{key}-known") or "", None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            label, key=key, placeholder="Type a name", autocomplete="off", live=True
        )
        if options := list(filter(None, known)):
            st.selectbox("Or choose one", options, None, key=f"{key}-known", on_change=fill)
    return name.strip()


def _given(name: str) -> str:
    if not name:
        raise ns.NearsightError("Type a name first.")
    return name


def _done(collection: ns.Collection, *items: ns.TrashItem | None) -> NoReturn:
    undoing.offer(*items)
    selection(collection).clear()
    dialogs.close()


@dialogs.dialog("Give a category", width="medium")
def _categorise(collection: ns.Collection, images: Images, shown: set[str]) -> None:
    name = _name_for("Category", collection.categories(), "category-given")
    chosen = _review(collection, images, shown)
    with st.container(horizontal=True):
        label = f"Save for {counted(len(chosen), 'picture')}"
        saved = pressed(label, *chosen, type="primary", disabled=not chosen)
        cleared = pressed("Use their folders' names", *chosen, disabled=not chosen)
    if saved or cleared:
        _done(collection, collection.set_category(chosen, _given(name) if saved else None))


@dialogs.dialog("Keep in a set", width="medium")
def _keep(collection: ns.Collection, images: Images, shown: set[str]) -> None:
    name = _name_for("Set", collection.sets(), "set-given")
    chosen = _review(collection, images, shown)
    label = f"Keep {counted(len(chosen), 'picture')}"
    if pressed(label, *chosen, type="primary", disabled=not chosen):
        _done(collection, collection.add_to_set(chosen, _given(name)))


def _offer_to_take_out(collection: ns.Collection, images: Images) -> None:
    """While the filter shows a set, pictures can leave it."""
    for test in filtering.parsed(collection):
        named = (test.field, test.operator) == ("set", "=") and test.value
        if named and pressed(literal(f'Take out of "{named}"'), *images, icon=":material/remove:"):
            _done(collection, collection.remove_from_set(images, named))


def _as_copies(collection: ns.Collection, chosen: Images) -> tuple[Groups, int]:
    """The chosen copies, each lot after the image that stays for it, and how many have none."""
    doomed, groups = {it.path for it in chosen}, st.session_state.get("copies", {}).get(collection)
    touched = [group for group in groups or [] if any(it.path in doomed for it in group)]
    present = {it.path for it in collection.images_at([it for group in touched for it in group])}
    staying, lots = present - doomed, []
    for group in touched:
        if kept := next((it for it in group if it.path in staying), None):
            lots.append([kept, *(it for it in group if it.path in doomed and it.path in present)])
    return lots, len(touched) - len(lots)


@dialogs.dialog("Remove from the collection?", width="medium")
def _remove(collection: ns.Collection, images: Images, shown: set[str]) -> None:
    chosen = _review(collection, images, shown)
    lots, emptied = _as_copies(collection, chosen)
    copies = {it.path for lot in lots for it in lot[1:]}
    others = [it for it in chosen if it.path not in copies]
    if last := collection.last_copies(others):
        lost = counted(len(last), "uploaded picture")
        warn(f"No copy would be left of {lost}. Only the trash would have the files.")
    elif emptied:
        warn(f"You have ticked {counted(emptied, 'whole group')}, so no copy would be left here.")
    st.write(
        "Files in a folder stay where they are, and uploads go to the trash. "
        "The **Removed** tab of the Collections page brings them back."
        + " The copy that is kept takes their labels."
        * bool(lots)
    )
    label = f"Remove {counted(len(chosen), 'picture')}"
    if pressed(label, *chosen, type="primary", disabled=not chosen):
        items = collection.remove_copies(lots), collection.remove_images(others)
        question.leave_out({it.path for it in chosen})
        _done(collection, *items)


def toolbar(collection: ns.Collection, shown: Sequence[ns.Image]) -> None:
    """A bar at the foot of the window, while anything is ticked. The page has the `shown`."""
    if not (ticked := selection(collection)):
        return
    images, here = list(ticked.values()), {it.path for it in shown}
    unseen = len(ticked.keys() - here)
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="ticked"):
        st.markdown(
            f"**{len(images):,} selected**" + f", {unseen:,} not on this page" * bool(unseen)
        )
        if len(images) <= _MOST_EXAMPLES and pressed(
            "Search with these", icon=":material/image_search:", type="primary"
        ):
            ticked.clear()
            address.visit("search", like=[it.path for it in images])
        if pressed("Keep in a set", icon=":material/bookmark_add:"):
            _keep(collection, images, here)
        _offer_to_take_out(collection, images)
        exporting.button(
            "selected", lambda **how: ns.Export.of_images(collection.images_at(images), **how)
        )
        if pressed("Give a category", icon=":material/label:"):
            _categorise(collection, images, here)
        if pressed("Remove", icon=":material/delete:"):
            _remove(collection, images, here)
        all_shown = {it.path: it for it in shown}
        st.button("Select all shown", type="tertiary", on_click=ticked.update, args=[all_shown])
        st.button("Clear", type="tertiary", on_click=ticked.clear)
