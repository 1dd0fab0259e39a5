"""`nearsight index`."""

import shlex
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nearsight as ns
from nearsight.cli.app import Json, Name, Scheduler, app
from nearsight.cli.output import note, note_problems, note_undo, print_json, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def index(
    collection: Name,
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE",
            help="Folders, pictures or ZIP and tar archives. With none, rescan the collection.",
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV or Excel file of paths, with categories or fields."),
    ] = None,
    probes: Annotated[
        str | None, Option(metavar="SET", help="Also compute this probe set, such as subject.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help='Leave out what matches, now and in rescans. "" clears them.'),
    ] = None,
    keypoints: Annotated[
        bool,
        Option(help="Find keypoints now, or leave them to the dashboard or a search by object."),
    ] = True,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Add pictures to a collection. Only new and changed files are computed."""
    known = {summary.name for summary in ns.list_collections()}
    photos = ns.Collection.open(collection, create=bool(sources))
    try:
        with progress_bar() as progress:
            report = photos.index(
                *sources or [],
                labels=labels,
                probes=probes,
                exclude=exclude,
                keypoints=keypoints,
                scheduler=scheduler,
                progress=progress,
            )
    except ns.NearsightError:
        with suppress(ns.NearsightError):
            if photos.name not in known:
                photos.delete(if_empty=True)  # A mistyped path leaves nothing behind.
        raise
    print_report(report, as_json, labelled=labels is not None)
    for file in [] if as_json else report.labels_files:
        command = shlex.join(["nearsight", "index", "-c", photos.name, "--labels", file])
        note(f"Found a labels file. To use it: {command}")
    if not as_json and (removed := photos.count_removed()):
        note(f"Passed over, as removed earlier: {removed:,}")


def print_report(report: "ns.IndexReport", as_json: bool, labelled: bool = False) -> None:
    """`labelled` says that a labels file was given."""
    if as_json:
        print_json({key: it for key, it in asdict(report).items() if it is not None})
        return
    note_problems("Skipped", report.skipped)
    note_problems("Labels", report.label_problems)
    if report.fields:
        note(f"Fields, which --where can test: {', '.join(report.fields)}")
    if report.trash_item:
        note_undo(report.trash_item)
    if not (report.added or report.unchanged or report.moved or report.skipped):
        note("No pictures were found.")
    counts = {name: it for name, it in vars(report).items() if isinstance(it, int)}
    counts["skipped"] = len(report.skipped)
    always = ["added", "labelled"] if labelled else ["added"]
    say(", ".join(f"{count:,} {what}" for what, count in counts.items() if count or what in always))
