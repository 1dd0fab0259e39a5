"""The pair that the address asks about, its settings and its explanation."""

from dataclasses import dataclass, replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, question, waiting
from nearsight.dashboard.question import NamedPicture
from nearsight.engine.settings import MODEL_PROBES

# What Explain adds to a search's address.
OWN = ("other", "view", "under", "against", "example", "terms")


@dataclass(frozen=True)
class Asked:
    """A search's examples and one of its results. With no `example`, the nearest is explained."""

    like: tuple[NamedPicture, ...]
    result: NamedPicture
    example: int | None = None

    def explain(self, collection: ns.Collection, settings: ns.ResolvedSettings) -> ns.Explanation:
        """Until it is there, halt the page with its progress."""
        # A model may still be describing the collection, and a pair need not wait for that.
        begun = settings.probes in MODEL_PROBES and collection.count_described(settings=settings)
        if not begun and (self.like[1:] or not waiting.is_usual(collection, settings)):
            waiting.prepare(collection, settings)
        like, other = [it.query for it in self.like], self.result.query
        return waiting.answer(
            collection,
            (self, settings),
            f"Comparing the two by {settings.method.title}",
            lambda _: collection.explain(like, other, example=self.example, settings=settings),
        )

    def names(self, why: ns.Explanation) -> list[str]:
        return [self.like[why.example].name, self.result.name]


def settings(collection: ns.Collection) -> ns.ResolvedSettings:
    """The search's, or with the measure that is tried here. That one leaves the search as it is."""
    return question.settings(collection, address.choice("under", ns.MEASURES))


def choose_measure(shown: ns.ResolvedSettings) -> None:
    st.selectbox(
        "Measure",
        list(ns.MEASURES),
        format_func=controls.measure_title,
        icon=":material/straighten:",
        label_visibility="collapsed",
        width=170,
        **address.bound("under", shown.measure),
    )


def tune(collection: ns.Collection, shown: ns.ResolvedSettings) -> None:
    """A change ends an automatic search, which must then keep its measure and its probes."""
    search = question.settings(collection)
    if search.by == "auto" and search.probes == shown.probes:
        shown = replace(shown, by=search.by, measure=search.measure)
    controls.tuning(shown)
