"""`nearsight list`."""

from dataclasses import asdict

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, print_table, say


@app.command("list")
def list_collections(as_json: Json = False) -> None:
    """List the collections."""
    found = ns.list_collections()
    if as_json:
        print_json({"collections": list(map(asdict, found))})
    elif found:
        rows = ([it.name, f"{it.images:,}", _remark(it)] for it in found)
        print_table(["Name", "Images", ""], rows)
    else:
        say("No collections yet. Try: nearsight index FOLDER --collection NAME")


def _remark(summary: "ns.Summary") -> str:
    if summary.unfinished:
        return "Indexing is unfinished. Unless it is running, index it again."
    return "Outdated. Index it again." if summary.outdated else summary.note
