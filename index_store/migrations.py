"""The catalogue's format, and what brings an earlier one up to it."""

import duckdb

# What turns each earlier format into the next. A new store is made whole from `schema.sql`.
_MIGRATIONS = {
    1: """ALTER TABLE excluded ADD COLUMN IF NOT EXISTS digest VARCHAR DEFAULT '';
          ALTER TABLE excluded ADD COLUMN IF NOT EXISTS size BIGINT DEFAULT -1;
          ALTER TABLE excluded ADD COLUMN IF NOT EXISTS modified BIGINT DEFAULT -1""",
}
FORMAT = 2


def upgrade(db: duckdb.DuckDBPyConnection, found: int) -> None:
    """Within the caller's transaction, turn format `found` into the present one."""
    for older in range(found, FORMAT):
        db.execute(_MIGRATIONS[older])
    db.execute(f"UPDATE store SET format = {FORMAT}")
