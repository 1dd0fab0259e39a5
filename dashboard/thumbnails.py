"""Thumbnails reach the browser over HTTP, so that a page need not wait for them or resend them."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

import nearsight as ns

_PATH = "/thumbnail"
KEPT = {"Cache-Control": "private, max-age=3600, immutable"}  # The address names the content.


def naming(collection: str, image: ns.Image) -> str:
    """The query string that stands for an image of the collection with this name."""
    return urlencode({"collection": collection, "path": image.path, "digest": image.digest})


def named(asked: QueryParams) -> tuple[ns.Collection, ns.Image]:
    """What `naming` stood for, which may be a removed picture, but never other content."""
    collection, path = ns.Collection.open(asked.get("collection", "")), asked.get("path", "")
    for listing in partial(collection.images_at, [path]), collection.removed:
        for image in listing():
            if (image.path, image.digest) == (path, asked.get("digest")):
                return collection, image
    raise ns.NearsightError("The collection no longer has this picture; reload the page.")


def url(collection: str, image: ns.Image) -> str:
    """Where the thumbnail of an image of the collection with this name is served."""
    return f"{_PATH}?{naming(collection, image)}"


def _thumbnail(request: Request) -> Response:
    with suppress(ns.NearsightError):
        collection, image = named(request.query_params)
        return Response(collection.thumbnail(image), headers=KEPT, media_type="image/jpeg")
    return Response(status_code=404)


ROUTES = [Route(_PATH, _thumbnail)]
