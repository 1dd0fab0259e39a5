"""What the Explain page draws, read without a browser."""

import json


def scene(app):
    """What was sent to the page's one `matching` component, or `None`."""
    sent = [json.loads(it.proto.json or "{}") for it in app.get("bidi_component")]
    return next((it for it in sent if "light" in it), None)


def cutouts(app):
    return [it for row in scene(app)["rows"] for it in row["cutouts"]]


def added(app):
    """The sum of the cut-outs' numbers, as it would be written."""
    return f"{sum(float(it['amount']) for it in cutouts(app)):.3f}"
