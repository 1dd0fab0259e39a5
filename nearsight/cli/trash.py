"""`nearsight trash`."""

import time
from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Option

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, print_table, say


@app.command()
def trash(
    ids: Annotated[
        list[str] | None, Argument(metavar="ID", help="With --empty, destroy only these items.")
    ] = None,
    restore: Annotated[str | None, Option(metavar="ID", help="Bring this item back.")] = None,
    empty: Annotated[bool, Option("--empty", help="Destroy what it holds, for good.")] = False,
    as_json: Json = False,
) -> None:
    """List what was removed or overwritten, bring it back, or empty the trash."""
    if (empty and restore is not None) or (ids and not empty):
        raise BadParameter("Give either --restore ID, or --empty with or without IDs.")
    if restore is not None:
        name = ns.restore_from_trash(restore)
        if as_json:
            print_json({"restored": restore, "collection": name})
        else:
            say(f'Restored, in the collection "{name}".')
        return
    items = ns.empty_trash(ids or ...) if empty else ns.list_trash()
    if as_json:
        print_json({"emptied" if empty else "trash": list(map(asdict, items))})
    elif not items:
        say("The trash is empty.")
    elif empty:
        say(f"Destroyed {len(items):,} item{'s' * (len(items) != 1)}.")
    else:
        rows = (
            [it.id, _when(it.time), it.collection, f"{it.bytes / 1e6:,.1f}", it.summary]
            for it in items
        )
        print_table(["ID", "When", "Collection", "MB", "What"], rows)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
