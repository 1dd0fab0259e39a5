"""Why two measures disagree on a pair."""

from collections.abc import Sequence

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, palette, question
from nearsight.dashboard.charts import heading
from nearsight.dashboard.figures.pictures import heated, marked
from nearsight.dashboard.screens.explain.items import SIDES, ShownPair, heat_legend, pictures
from nearsight.dashboard.screens.explain.pair import explained
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.tables import PERCENT, Column, choose
from nearsight.dashboard.text import literal

_RANKED, _LISTED = 1000, 20
_SHARE = "Its share of that distance."


def _choose_rival(settings: ns.ResolvedSettings) -> str:
    offered = [name for name in ns.MEASURES if name != settings.measure]
    wishes = [*address.choices("against", ns.MEASURES), *address.texts("beside"), *offered]
    rival = next(name for name in wishes if name in offered)
    st.markdown("against")
    st.selectbox(
        "Against",
        offered,
        format_func=controls.measure_title,
        label_visibility="collapsed",
        width=150,
        **address.bound("against", rival),
    )
    return rival


def _standing(collection: ns.Collection, pair: ShownPair, settings: ns.ResolvedSettings) -> str:
    found = PageSearch((pair[0],), settings, _RANKED).run(collection)
    paths = [hit.path for hit in found.hits]
    if pair[1].key not in paths:
        return f"does not rank it in the first {len(paths):,}"
    rank = paths.index(pair[1].key) + 1
    return f"ranks it {'' if found.exact else 'about '}{rank:,} of {len(collection):,}"


def _choose_dispute(both: Sequence[ns.Explanation], key: str) -> ns.Dispute | None:
    if not (listed := ns.disputes(*both)[:_LISTED]):
        return None
    parts = both[0].settings.method.parts
    heading(
        "Where they disagree",
        f"The {parts} whose shares of the two distances differ most. The chosen one is ringed.",
    )
    columns = [
        Column("Part of", lambda it: SIDES[it.side]),
        Column("Area", lambda it: it.area, PERCENT, "Its share of its picture."),
        Column(both[0].settings.method.title, lambda it: it.shares[0], PERCENT, _SHARE),
        Column(both[1].settings.method.title, lambda it: it.shares[1], PERCENT, _SHARE),
    ]
    return (choose(listed, columns, f"disputes-{key}", "single-row-required") or listed)[0]


def _view(pair: ShownPair, why: ns.Explanation, dispute: ns.Dispute | None, share: int) -> None:
    if (burdens := why.burdens) is None:
        pictures(pair, list(map(marked, why.sides)))
        return
    lit = [[dispute.part] if dispute and dispute.side == side else [] for side in (0, 1)]
    pictures(pair, list(map(heated, why.sides, burdens, lit)))
    if dispute:
        st.markdown(
            f"**The ringed part makes {dispute.shares[share]:.1%} of this distance.** "
            + literal(why.treatment(dispute.side, dispute.part))
        )


def show(collection: ns.Collection, pair: ShownPair) -> None:
    first = question.settings(collection)
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.measure(first)
        second = question.settings(collection, _choose_rival(first))
        st.space("stretch")
        alike = first.method.parts == second.method.parts
        controls.tuning(second if alike and first.epsilon is None else first)
    both = [explained(collection, pair, it) for it in (first, second)]
    standings = [_standing(collection, pair, it) for it in (first, second)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.caption("Each has its own scale, so compare the ranks.", width="content")
        if any(why.costs for why in both):
            heat_legend()
    columns = st.columns(2, border=True)
    table, originals = st.columns(2, gap="medium")
    with table:
        dispute = _choose_dispute(both, f"{hash((pair, first, second))}")
    with originals:
        pictures(pair, list(map(marked, both[0].sides)))
    for at, why in enumerate(both):
        with columns[at]:
            st.markdown(
                f"#### {palette.mark(palette.of_measure(why.settings))} "
                f"{literal(why.settings.method.title)} {standings[at]} "
                f"&nbsp;:gray[at distance {why.distance:.3f}]"
            )
            _view(pair, why, dispute, at)
            st.caption(literal(why.account()))
