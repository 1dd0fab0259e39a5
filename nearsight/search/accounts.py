"""Say in plain words what a search did."""

from nearsight.engine.settings import MODEL_PROBES
from nearsight.search.results import Result


def account_of(result: Result, own: int) -> str:
    """`own` is the number of verified hits that are the examples themselves."""
    settings = result.settings
    basis = "what they show" if settings.probes in MODEL_PROBES else "their look"
    basis += ", and by the company that they keep" * bool(
        {"neighbours", "diffusion"} & set(settings.rerankers)
    )
    if "geometry" not in settings.rerankers:
        return f"Pictures are in order of {basis}."
    count = sum(hit.verified for hit in result.hits) - own
    if not count:
        return (
            f"No other picture was found to show this very thing, so they are in order of {basis}."
        )
    first = (
        "1 picture shows this very thing, and comes first"
        if count == 1
        else f"{count:,} pictures show this very thing, and come first"
    )
    return f"{first}. The rest are in order of {basis}."
