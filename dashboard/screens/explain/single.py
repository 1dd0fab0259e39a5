"""What Nearsight makes of one picture."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import controls, question, waiting
from nearsight.dashboard.charts import chart, heading, picture
from nearsight.dashboard.figures import explanations as figures
from nearsight.dashboard.figures.pictures import pipeline

_TILE_PROBES = ("norm-g,pal", "grey", "l,a,b")


def show(collection: ns.Collection, example: question.NamedPicture) -> None:
    pixels = collection.picture(example.query).rgb
    heading(
        "From pixels to regions",
        "Texture is the local range away from edges. Mean shift groups similar pixels.",
    )
    steps = waiting.answer(
        collection, example, "Cutting it up", lambda _: pipeline(ns.stages(pixels))
    )
    with st.grid(5, min_column_width=150):
        for caption, step in steps.items():
            with st.container(gap="xxsmall"):
                picture(step, caption)
                st.caption(caption)

    heading(
        "Classes of tiles",
        "The picture is cut into squares, and those that look alike are grouped.",
    )
    with st.container(horizontal=True, gap="medium"):
        probes = st.selectbox(
            "Probes", _TILE_PROBES, accept_new_options=True, filter_mode="prefix", width=200
        )
        usual = ns.Settings("tile-nm", probes).resolved()
        tile = st.slider("Tile size", 4, 40, usual.tile or 4, width=220)
        widest = controls.widest_epsilon(usual)
        epsilon = st.slider(
            "Tolerance ε",
            0.0,
            widest,
            usual.epsilon,
            0.005,
            "%g",
            help=controls.EPSILON_HINT,
            width=220,
        )
    classes = waiting.answer(
        collection,
        (example, probes, tile, epsilon),
        "Finding the classes",
        lambda _: ns.tile_classes(pixels, probes, tile, epsilon),
    )
    equal, flat, raised = st.columns(3)
    with equal:
        st.caption("**Equivalence classes.** Tiles of one colour have the very same description.")
        chart(figures.tile_map(classes.equivalence, "Class", "Turbo"), "equivalence", "Equal tiles")
    with flat:
        st.caption("**Memberships.** How many tolerance classes each tile is in.")
        chart(
            figures.tile_map(classes.memberships, "Classes", "Viridis"),
            "memberships",
            "Classes by tile",
        )
    with raised:
        st.caption("**The same as a surface.** Drag to turn it.")
        chart(figures.surface(classes.memberships), "surface", "The same as a surface")
