"""A finished comparison."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, palette
from nearsight.dashboard.charts import chart, heading
from nearsight.dashboard.figures import evaluations as figures
from nearsight.dashboard.figures.labels import full, plain, shortened
from nearsight.dashboard.figures.style import lines
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.screens.compare import mistakes
from nearsight.dashboard.screens.compare.place import page_of
from nearsight.dashboard.tables import PERCENT, Column, table
from nearsight.dashboard.text import literal, plain_errors, warn
from nearsight.loading.defaults import as_defaults

_CURVES, _CURVE_NAME = 24, 48
_CURVE_KINDS = {"average": "Average", "best": "Best query"}
_STROKES = {"solid": "━━", "dash": "╍╍", "dot": "┈┈", "dashdot": "╍┈", "longdash": "━╺"}
_COLUMNS = (
    Column("Searched by", lambda it: full(it.settings)),
    Column("Score", lambda it: it.map, "%.3f", "mAP: 1 if a query's whole category comes first."),
    Column("95% interval", lambda it: "{:.3f} – {:.3f}".format(*it.interval)),
    Column("First right", lambda it: it.top_1, PERCENT, "How often the first result is right."),
    Column("Top 20", lambda it: it.p_at_20, PERCENT, "The share of them in the query's category."),
    Column("Per query", lambda it: 1000 * it.seconds_per_query, "%.1f ms"),
)


@plain_errors()
def _default_button(collection: ns.Collection, settings: ns.ResolvedSettings, place: str) -> None:
    automatic, chosen = settings.by == "auto", False
    with suppress(ns.NearsightError):  # The defaults may name something that this server lacks.
        usual = collection.resolve()
        chosen = usual.by == "auto" if automatic else usual == as_defaults(settings)
    label = literal(f'"{plain(settings)}"' if settings.by else settings.label)
    if pressed(
        f"{label} is the default" if chosen else f"Make {label} the default",
        settings,
        place,
        icon=":material/check:" if chosen else ":material/star:",
        disabled=chosen,
    ):
        collection.set_defaults(None if automatic else settings)
        st.rerun()


def _headline(evaluation: ns.Evaluation) -> str:
    best, lead = evaluation.leaderboard[0], evaluation.lead
    name = plain(best.settings)
    if lead and name == plain(lead.other):
        name = full(best.settings)
    first = f"first result is in the right category {best.top_1:.0%} of the time."
    if lead is None:
        return f'With "{name}", the {first}'
    return f'"{name}" {"works best here" if lead.real else "leads, but not clearly"}: its {first}'


def _verdict(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    run, caveats = evaluation.run, evaluation.caveats
    if run.finished and evaluation.results:
        words, action = st.columns([3, 1], vertical_alignment="center")
        with words, st.container(gap="xxsmall"):
            st.markdown(f"### {literal(_headline(evaluation))}")
            st.caption(literal(evaluation.verdict))
        with action, st.container(horizontal_alignment="right"):
            _default_button(collection, evaluation.leaderboard[0].settings, "leader")
    else:
        st.markdown(f"#### {literal(evaluation.verdict)}")
    if run.outdated and not run.finished:
        caveats = [*caveats, "It cannot go on; start a new comparison."]
    if caveats:
        warn(" ".join(caveats))


def _leaderboard(ranked: list[ns.Scores]) -> None:
    with st.grid(2, min_column_width=580):
        chart(figures.leaderboard(ranked), "leaderboard", "Each setting's score", saved=True)
        table(ranked, _COLUMNS)
    st.caption(
        "A score of 1 means that every picture finds its whole category first; the whiskers are "
        "its 95% interval. The :material/photo_camera: on a figure saves it as SVG."
    )


def _curves(results: list[ns.Scores]) -> None:
    heading(
        "Precision against recall",
        "Across is how much of a category has been found, and up is how much of what was found is "
        "right. Higher is better. A sweep shows its best ε.",
    )
    with st.container(width=820):
        chart(figures.overall_curves(results), "precision-recall", "All queries", saved=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown("#### Each category", width="stretch")
        which = address.choice("curves", _CURVE_KINDS) or "average"
        st.segmented_control(
            "Curves",
            list(_CURVE_KINDS),
            required=True,
            format_func=_CURVE_KINDS.__getitem__,
            label_visibility="collapsed",
            **address.bound("curves", which),
        )
    settings = [it.settings for it in results]
    st.markdown(
        " &emsp; ".join(
            f"{palette.mark(line['color'], _STROKES[line['dash']])}&nbsp;{literal(full(it))}"
            for it, line in zip(settings, lines(settings), strict=True)
        )
    )
    names, holder = list(results[0].categories), st.grid(6, min_column_width=150)
    short = shortened(names, _CURVE_NAME)
    for at, name in enumerate(names[page_of(len(names), _CURVES)]):
        with holder, st.container(gap=None, height="stretch", vertical_alignment="bottom"):
            st.markdown(f"**{literal(short[name])}**")
            chart(figures.category_curves(results, name, which == "best"), f"curves-{at}", name)


def _by_category(results: list[ns.Scores]) -> None:
    heading("Each category", "Its score, from 0 to 1. Click a heading to sort by it.")
    names = list(results[0].categories)
    width = min(40 + 7 * max(map(len, names)), 420)
    st.dataframe(
        {"Category": names}
        | {f"{at}": [it.categories[name].map for name in names] for at, it in enumerate(results)},
        column_config={"Category": st.column_config.TextColumn(width=width)}
        | {
            f"{at}": st.column_config.ProgressColumn(
                full(it.settings),
                help=literal(full(it.settings)),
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
    heading("The ε sweep", "ε is how different two parts may be and still count as alike.")
    left, right = st.columns([2, 1], gap="medium")
    with left:
        chart(figures.sweeps(sweeps, others), "epsilon-sweep", "The score against ε", saved=True)
    for it in sweeps:
        rest = literal(replace(it.chosen, epsilon=None, rounding=None).label)
        right.markdown(
            f"{palette.mark(palette.of_measure(it.chosen), '★')} **The best ε is "
            f"{it.chosen.epsilon:g}** for {rest}. On queries that had no say in choosing it, "
            f"expect a score of {it.held_out.map:.3f} "
            f":gray[({it.held_out.interval[0]:.3f} – {it.held_out.interval[1]:.3f})]."
        )
        if it.chosen.epsilon in (it.results[0].settings.epsilon, it.results[-1].settings.epsilon):
            right.caption("That is the end of the range that was tried. Try values beyond it.")


def _mistakes(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    ranked = {
        f"{evaluation.run.plan.settings.index(it.settings)}": it for it in evaluation.leaderboard
    }
    place = address.choice("setting", ranked) or next(iter(ranked))
    if len(ranked) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                "Look closer at",
                list(ranked),
                format_func=lambda at: full(ranked[at].settings),
                width=480,
                **address.bound("setting", place, "page"),
            )
            if ranked[place] is not evaluation.leaderboard[0] and evaluation.run.finished:
                _default_button(collection, ranked[place].settings, "other")
    mistakes.show(collection, evaluation.run, ranked[place])


def show(collection: ns.Collection, evaluation: ns.Evaluation) -> None:
    _verdict(collection, evaluation)
    if not evaluation.results:
        return
    _leaderboard(evaluation.leaderboard)
    tabs: dict[str, Callable[[], None]] = {
        **({"Sweep": lambda: _sweeps(evaluation)} if evaluation.sweeps else {}),
        "Mistakes": lambda: _mistakes(collection, evaluation),
        "Categories": lambda: _by_category(evaluation.leaderboard),
        "Curves": lambda: _curves(evaluation.contenders),
    }
    chosen = address.choice("tab", tabs) or next(iter(tabs))
    drawn = st.tabs(list(tabs), **address.bound("tab", chosen, "page"))
    with drawn[list(tabs).index(chosen)]:
        tabs[chosen]()
