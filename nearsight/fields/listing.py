"""Tables of images and their fields. GPS positions are left out unless they are asked for."""

from collections.abc import Mapping, Sequence

from nearsight.engine.arrays import Indices
from nearsight.files.csv_cells import to_csv
from nearsight.files.names import folded
from nearsight.files.values import names
from nearsight.files.values.names import Value
from nearsight.loading.snapshot import Image, Snapshot


def with_fields(
    columns: Sequence[str], rows: Sequence[Sequence[object]], images: Sequence[Image], gps: bool
) -> bytes:
    """A CSV file of these rows, each followed by its image's further fields."""
    return _table(columns, rows, [it.fields | (it.gps if gps else {}) for it in images])


def labels_csv(snapshot: Snapshot, positions: Indices, gps: bool) -> bytes:
    """What files say themselves is left out: imported again, it would outlast a change to them."""
    rows = list(zip(*(snapshot.column(it, positions) for it in ("path", "category")), strict=True))
    given = [
        {name: it for name, it in fields.items() if gps or not names.is_position(name, it)}
        for fields in snapshot.given(positions)
    ]
    return _table(["path", "category"], rows, given)


def _table(
    columns: Sequence[str], rows: Sequence[Sequence[object]], fields: Sequence[Mapping[str, Value]]
) -> bytes:
    found = {name for it in fields for name in it} - {*names.MEASURED}
    further = [it for it in names.BUILT_IN if it in found]
    further += sorted(found - {*further}, key=folded)
    headings = [f"table_{it}" if folded(it) in columns else it for it in further]
    cells = (
        [*row, *(names.as_cell(own.get(name)) for name in further)]
        for row, own in zip(rows, fields, strict=True)
    )
    return to_csv([*columns, *headings], cells)
