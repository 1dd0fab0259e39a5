"""`nearsight sets`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from nearsight.cli.app import Json, Name, Where, app, opened
from nearsight.cli.output import note_undo, print_json, print_table, say


@app.command()
def sets(
    collection: Name,
    images: Annotated[
        list[str] | None, Argument(metavar="IMAGE", help="Paths in the collection.")
    ] = None,
    add: Annotated[str | None, Option(metavar="SET", help="Put the images into this set.")] = None,
    remove: Annotated[str | None, Option(metavar="SET", help="Take them out of this set.")] = None,
    delete: Annotated[
        str | None, Option(metavar="SET", help="Delete this set. Its images stay.")
    ] = None,
    where: Where = None,
    as_json: Json = False,
) -> None:
    """List or change the named sets. --where set=NAME then chooses one's images."""
    if sum(it is not None for it in (add, remove, delete)) > 1:
        raise BadParameter("give only one of --add, --remove and --delete.")
    if bool(images) + bool(where) != (add is not None or remove is not None):
        raise BadParameter("--add and --remove, and only those, need either images or --where.")
    photos, item = opened(collection), None
    chosen = photos.images(where=where) if where else images or []
    if add is not None:
        item = photos.add_to_set(chosen, add)
    elif remove is not None:
        item = photos.remove_from_set(chosen, remove)
    elif delete is not None:
        item = photos.delete_set(delete)
    found = photos.sets().items()
    if as_json:
        print_json({"sets": [{"name": name, "images": count} for name, count in found]})
        return
    if item:
        note_undo(item)
    elif (add, remove, delete) != (None, None, None):
        say("Nothing changed.")
    if found:
        print_table(["Set", "Images"], ([name, f"{count:,}"] for name, count in found))
    else:
        say("There are no sets.")
