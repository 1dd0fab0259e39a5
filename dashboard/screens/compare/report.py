"""A finished comparison."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, palette
from nearsight.dashboard.charts import chart, heading
from nearsight.dashboard.components.grid import SEARCH, Action, Card, grid, page_of
from nearsight.dashboard.figures import evaluations as figures
from nearsight.dashboard.figures.style import lines
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.tables import PERCENT, Column, table
from nearsight.dashboard.text import literal, plain_errors, warn
from nearsight.loading.defaults import as_defaults

_CURVES, _WORST = 24, 12
_STROKES = {"solid": "━━", "dash": "╍╍", "dot": "┈┈", "dashdot": "╍┈", "longdash": "━╺"}
_COLUMNS = (
    Column("Setting", lambda it: it.settings.label),
    Column("mAP", lambda it: it.map, "%.3f", "1 if a query's own category always comes first."),
    Column("95% interval", lambda it: "{:.3f} – {:.3f}".format(*it.interval)),
    Column("Top 20", lambda it: it.p_at_20, PERCENT, "The share of them in the query's category."),
    Column("Per query", lambda it: 1000 * it.seconds_per_query, "%.1f ms"),
    Column("Exact", lambda it: it.exact),
)


@plain_errors()
def _default_button(collection: ns.Collection, settings: ns.ResolvedSettings, place: str) -> None:
    chosen = collection.defaults == as_defaults(settings)
    label = literal(settings.label)
    if pressed(
        f"{label} is the default" if chosen else f"Make {label} the default",
        settings,
        place,
        icon=":material/check:" if chosen else ":material/star:",
        disabled=chosen,
    ):
        collection.set_defaults(settings)
        st.rerun()


def _verdict(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    run, caveats = evaluation.run, evaluation.caveats
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"#### {literal(evaluation.verdict)}", width="stretch")
        if run.finished and evaluation.results:
            _default_button(collection, evaluation.leaderboard[0].settings, "leader")
    if run.outdated and not run.finished:
        caveats = [*caveats, "It cannot go on; start a new comparison."]
    if caveats:
        warn(" ".join(caveats))


def _leaderboard(ranked: list[ns.Scores]) -> None:
    with st.grid(2, min_column_width=580):
        chart(figures.leaderboard(ranked), "leaderboard", "Each setting's score", saved=True)
        table(ranked, _COLUMNS)
    st.caption("The :material/photo_camera: on a figure saves it as SVG, in the page's colours.")


def _curves(results: list[ns.Scores]) -> None:
    heading(
        "Precision against recall",
        "Across is how much of a category has been found, and up is how much of what was found is "
        "right. Higher is better. A sweep shows the ε that it chose.",
    )
    with st.container(width=820):
        chart(figures.overall_curves(results), "precision-recall", "All queries", saved=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown("#### Each category", width="stretch")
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
            chart(
                figures.category_curves(results, name, which != "Average"),
                f"category-curves-{at}",
                name,
            )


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


def _sweeps(evaluation: ns.Evaluation) -> None:
    sweeps = evaluation.sweeps
    swept = [it for sweep in sweeps for it in sweep.results]
    others = [it for it in evaluation.leaderboard if it not in swept]
    heading(
        "The ε sweep", "Half the queries choose the best ε, and the other half score it fairly."
    )
    left, right = st.columns([2, 1], gap="medium")
    with left:
        chart(figures.sweeps(sweeps, others), "epsilon-sweep", "The score against ε", saved=True)
    for it in sweeps:
        right.markdown(
            f"{palette.mark(palette.of_measure(it.chosen))} **{literal(it.chosen.label)}** was "
            f"chosen, and scores {it.held_out.map:.3f} on the other half "
            f":gray[({it.held_out.interval[0]:.3f} – {it.held_out.interval[1]:.3f})]."
        )
        if it.chosen.epsilon in (it.results[0].settings.epsilon, it.results[-1].settings.epsilon):
            right.caption("That is the end of the range that was tried. Try values beyond it.")


def _worst(collection: ns.Collection, scores: ns.Scores) -> None:
    cards = []
    for query in sorted(scores.queries, key=lambda it: it.average_precision)[:_WORST]:
        with suppress(ns.NearsightError):  # It has left the collection since.
            cards.append(Card(collection.image(query.path), note=f"{query.average_precision:.2f}"))
    state = vars(scores.settings)
    search = Action(SEARCH.hint, lambda path: address.visit("search", like=path, **state))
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
        _default_button(collection, ranked[place].settings, "other")
    left, right = st.columns(2, gap="medium")
    with left:
        heading("What gets confused", "Colour off the diagonal marks categories that are mixed up.")
        chart(figures.confusion(ranked[place]), "confusion", "The confusion matrix", saved=True)
        if len(ranked[place].categories) > figures.MOST_CONFUSED:
            st.caption(f"These are the {figures.MOST_CONFUSED} categories that score lowest.")
    with right:
        heading("The worst queries", "With their average precision. Click one to see its results.")
        _worst(collection, ranked[place])


def show(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    _verdict(collection, evaluation)
    if not evaluation.results:
        return
    _leaderboard(evaluation.leaderboard)
    tabs: dict[str, Callable[[], None]] = {
        **({"ε sweep": lambda: _sweeps(evaluation)} if evaluation.sweeps else {}),
        "Curves": lambda: _curves(evaluation.contenders),
        "Categories": lambda: _by_category(evaluation.leaderboard),
        "Mistakes": lambda: _mistakes(collection, evaluation),
    }
    for tab, draw in zip(
        st.tabs(list(tabs), key="report", on_change="rerun"), tabs.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw()
