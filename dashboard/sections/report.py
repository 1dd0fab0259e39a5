"""A finished comparison."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

import nearsight as ns
from dashboard import address, asking, palette
from dashboard.charts import chart, heading
from dashboard.components.grid import Action, Card, grid, page_of
from dashboard.figures import evaluations as figures
from dashboard.figures.style import lines
from dashboard.text import literal

_CURVES, _WORST = 24, 12
_STROKES = {"solid": "━━", "dash": "╍╍", "dot": "┈┈", "dashdot": "╍┈", "longdash": "━╺"}


def _default_button(collection: ns.Collection, settings: ns.Settings, key: str) -> None:
    chosen = collection.defaults.resolved() == replace(settings, exact=False, shortlist=None)
    label = literal(settings.label)
    if st.button(
        f"{label} is the default" if chosen else f"Make {label} the default",
        key=key,
        icon=":material/check:" if chosen else ":material/star:",
        disabled=chosen,
    ):
        collection.set_defaults(settings)
        st.rerun()


def _leaderboard(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    ranked = evaluation.leaderboard
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"#### {literal(evaluation.verdict)}", width="stretch")
        _default_button(collection, ranked[0].settings, "default-leader")
    bars, table = st.columns([2, 3], gap="medium")
    with bars:
        chart(figures.leaderboard(ranked), "leaderboard")
    number = st.column_config.NumberColumn
    table.dataframe(
        [
            {
                "Setting": it.settings.label,
                "mAP": it.map,
                "95% interval": "{:.3f} – {:.3f}".format(*it.interval),
                "Top 20": 100 * it.p_at_20,
                "Per query": it.seconds_per_query * 1000,
                "Exact": it.exact,
            }
            for it in ranked
        ],
        column_config={
            "mAP": number(format="%.3f", help="1 if a query's own category always comes first."),
            "Top 20": number(format="%.1f%%", help="The share of them in the query's category."),
            "Per query": number(format="%.1f ms"),
        },
        hide_index=True,
    )


def _curves(results: list[ns.Scores]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading(
            "Precision against recall",
            "Across is how much of a category has been found, and up is how much of what was "
            "found is right. Higher is better.",
        )
        which = st.segmented_control(
            "Curves",
            ["Average", "Best query"],
            default="Average",
            required=True,
            label_visibility="collapsed",
        )
    settings = [it.settings for it in results]
    st.markdown(
        " &emsp; ".join(
            f"{palette.mark(line['color'], _STROKES[line['dash']])}&nbsp;{literal(it.label)}"
            for it, line in zip(settings, lines(settings), strict=True)
        )
    )
    names, holder = list(results[0].categories), st.grid(6, min_column_width=150)
    for at, name in enumerate(names[page_of(len(names), _CURVES, "curves")]):
        with holder:
            chart(figures.precision_recall(results, name, which != "Average"), f"curves-{at}")


def _by_category(results: list[ns.Scores]) -> None:
    heading("Each category", "Mean average precision, from 0 to 1.")
    names = list(results[0].categories)
    st.dataframe(
        {"Category": names}
        | {f"{at}": [it.categories[name].map for name in names] for at, it in enumerate(results)},
        column_config={
            f"{at}": st.column_config.ProgressColumn(
                it.settings.label,
                format="%.3f",
                min_value=0,
                max_value=1,
                color=palette.of_measure(it.settings),
            )
            for at, it in enumerate(results)
        },
        hide_index=True,
        height="content" if len(names) <= _CURVES else "auto",
    )


def _sweeps(sweeps: list[ns.Sweep]) -> None:
    heading(
        "The ε sweep", "Half the queries choose the best ε, and the other half score it fairly."
    )
    chart(figures.sweeps(sweeps), "sweeps")
    for it in sweeps:
        st.caption(f"{literal(it.chosen.label)} was chosen, and scores {it.held_out.map:.3f}.")


def _worst(collection: ns.Collection, scores: ns.Scores, diffuse: bool) -> None:
    cards = []
    for query in sorted(scores.queries, key=lambda it: it.average_precision)[:_WORST]:
        with suppress(ns.NearsightError):  # It has left the collection since.
            cards.append(Card(collection.image(query.path), note=f"{query.average_precision:.2f}"))
    state = asking.as_address(scores.settings) | {"diffuse": diffuse}
    search = Action(
        "", asking.SEARCH.hint, lambda path: address.visit("search", like=path, **state)
    )
    grid(collection, cards, "worst", search, width=140)


def _mistakes(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    ranked = evaluation.leaderboard
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.selectbox(
            "Look closer at",
            range(len(ranked)),
            format_func=lambda at: ranked[at].settings.label,
            width=300,
        )
        _default_button(collection, ranked[place].settings, "default-other")
    left, right = st.columns(2, gap="medium")
    with left:
        heading("What gets confused", "Colour off the diagonal marks categories that are mixed up.")
        chart(figures.confusion(ranked[place]), "confusion")
    with right:
        heading("The worst queries", "With their average precision. Click one to see its results.")
        _worst(collection, ranked[place], evaluation.run.plan.diffuse)


def show(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    _leaderboard(collection, evaluation)
    curves, table, mistakes, sweep = st.tabs(
        ["Curves", "Categories", "Mistakes", "ε sweep"], key="report", on_change="rerun"
    )
    with curves:
        if curves.open:
            _curves(evaluation.results)
    with table:
        if table.open:
            _by_category(evaluation.leaderboard)
    with mistakes:
        if mistakes.open:
            _mistakes(collection, evaluation)
    with sweep:
        if not evaluation.sweeps:
            st.caption("Choose several ε values in a new comparison to see which works best.")
        elif sweep.open:
            _sweeps(evaluation.sweeps)
