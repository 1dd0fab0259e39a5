"""Thumbnails reach the browser over HTTP, so that a page need not wait for them or resend them."""

from contextlib import suppress
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

import nearsight as ns

_PATH = "/thumbnail"
_KEPT = {"Cache-Control": "private, max-age=3600, immutable"}  # The address names the content.


def url(collection: str, image: ns.Image) -> str:
    """Where the thumbnail of an image of the collection with this name is served."""
    query = urlencode({"collection": collection, "path": image.path, "digest": image.digest})
    return f"{_PATH}?{query}"


def _thumbnail(request: Request) -> Response:
    asked = request.query_params
    with suppress(ns.NearsightError):
        collection = ns.Collection.open(asked.get("collection", ""))
        image = collection.image(asked.get("path", ""))
        if image.digest == asked.get("digest"):
            return Response(collection.thumbnail(image), headers=_KEPT, media_type="image/jpeg")
    return Response(status_code=404)


ROUTES = [Route(_PATH, _thumbnail)]
