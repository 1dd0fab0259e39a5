"""The guards by themselves, in front of an app that answers everything."""

import asyncio

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from nearsight.server.guards import OwnSiteOnly, Password

APP = PlainTextResponse("Hello")


async def ask(guard, **headers):
    """The status and the headers of its answer."""
    sent = asyncio.Queue()
    raw = Headers({"host": "localhost", **headers}).raw
    await guard({"type": "http", "path": "/", "headers": raw}, None, sent.put)
    start = sent.get_nowait()
    return start["status"], Headers(raw=start["headers"])


def test_wrong_passwords_wait_a_second_each_in_turn(monkeypatch):
    events, sleep = [], asyncio.sleep

    async def waiting(seconds):
        events.append(seconds)
        await sleep(0)
        events.append("over")

    async def statuses(*guesses):
        guard = Password(APP, "right")
        answers = await asyncio.gather(
            *(ask(guard, authorization=f"Bearer {it}") for it in guesses)
        )
        return [status for status, _ in answers]

    monkeypatch.setattr(asyncio, "sleep", waiting)
    assert asyncio.run(statuses("wrong", "worse", "right")) == [401, 401, 200]
    assert events == [1, "over", 1, "over"]


def test_no_other_site_may_frame_or_embed_an_answer():
    _, headers = asyncio.run(ask(OwnSiteOnly(APP, ["localhost"], any_address=False)))
    assert "frame-ancestors 'none'" in headers["content-security-policy"].split("; ")
    assert headers["cross-origin-resource-policy"] == "same-origin"
