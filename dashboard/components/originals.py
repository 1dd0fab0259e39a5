"""What the viewer fetches over HTTP: a picture at any size, its fields, and its file.

An address names an image of a collection or an uploaded query, and never a file on the server.
"""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

import nearsight as ns
from nearsight.dashboard import question, thumbnails
from nearsight.dashboard.components import fields
from nearsight.dashboard.components.viewer import Slide
from nearsight.dashboard.text import size

SLIDES = "/viewer/slides"
# Pixels. The first fills a screen, and a browser copes with the second.
_PIXELS = {"screen": 8_000_000, "full": 64_000_000}
_LONGEST_SIDE = 65_500  # The most that a JPEG can hold.
_QUALITY = 95
_PLAIN = ("path", "folder", "width", "height")  # The viewer shows these in its own way.
_NEIGHBOURS = 30
_INERT = {"X-Content-Type-Options": "nosniff"}
_decoding = asyncio.Semaphore(2)  # Each may take gigabytes.


def _file(asked: QueryParams) -> tuple[str, bytes]:
    if "upload" in asked:
        upload = question.uploaded(asked["upload"])
        return upload.name, upload.query
    _, image = thumbnails.named(asked)
    return image.path, image.content()


def _picture(asked: QueryParams) -> Response:
    """Any format comes as a JPEG, upright and in the colours that the measures see."""
    import imagecodecs

    most = _PIXELS.get(asked.get("size", ""), _PIXELS["screen"])
    rgb = ns.read_picture(_file(asked)[1], most).rgb
    step = -(-max(rgb.shape) // _LONGEST_SIDE)
    jpeg = imagecodecs.jpeg8_encode(rgb[::step, ::step], _QUALITY, subsampling="444")
    return Response(bytes(jpeg), headers=thumbnails.KEPT, media_type="image/jpeg")


def _original(asked: QueryParams) -> Response:
    """The browser saves it, and never opens it as a page of ours."""
    path, content = _file(asked)
    name = quote(PurePosixPath(path).name, safe="")
    saved = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
        "Content-Encoding": "identity",  # Compressing a large file would hold up every page.
    }
    return Response(content, headers=saved | _INERT, media_type="application/octet-stream")


def _details(asked: QueryParams) -> Response:
    if "upload" in asked:
        content = _file(asked)[1]
        (width, height), weight, rows = ns.read_picture(content).size, len(content), []
    else:
        _, image = thumbnails.named(asked)
        width, height, weight = image.width, image.height, image.file_size
        found = image.fields | image.gps
        names = sorted((it for it in found if it not in _PLAIN), key=fields.rank)
        rows = [(fields.title(it), fields.shown(found[it])) for it in names]
    facts = ", ".join([f"{width:,} × {height:,} pixels", *[size(weight)] * bool(weight)])
    return JSONResponse({"size": [width, height], "fields": [*rows, ("Size", facts)]})


def _slides(asked: QueryParams) -> Response:
    """The gallery's pictures around one place, for a viewer that has left the page's own."""
    name, place = asked.get("collection", ""), asked.get("start", "")
    if not (place.isdecimal() and len(place) < 10):
        raise ns.NearsightError("start must be a whole number.")
    start = max(int(place) - _NEIGHBOURS, 0)
    images = ns.Collection.open(name).images(
        start=start,
        stop=int(place) + _NEIGHBOURS,
        where=asked.getlist("where"),
        text=asked.get("text", ""),
        sort=asked.get("sort"),
    )
    return JSONResponse({"start": start, "slides": [Slide(it).sent(name) for it in images]})


def _answering(answer: Callable[[QueryParams], Response]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        try:
            return answer(request.query_params)
        except ns.NearsightError as error:
            return PlainTextResponse(str(error), 404, _INERT)

    return endpoint


def _in_turn(endpoint: Callable[[Request], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Whoever has moved on to another picture by their turn costs nothing."""

    async def queued(request: Request) -> Response:
        async with _decoding:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(endpoint, request)

    return queued


ROUTES: list[Route] = [
    Route("/viewer/picture", _in_turn(_answering(_picture))),
    Route("/viewer/original", _answering(_original)),
    Route("/viewer/details", _answering(_details)),
    Route(SLIDES, _answering(_slides)),
]
