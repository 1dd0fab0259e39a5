"""The catalogue's format, and what brings an earlier one up to it."""

import time
from pathlib import Path

import duckdb

FORMAT = 3
# What is derived from records is keyed by their ids. No older catalogue can reuse one of these.
RECORD_ID = "(md5_number_lower(digest || checksum) >> 1)::BIGINT"

_FROM_1_TO_2 = """
    ALTER TABLE old_excluded ADD COLUMN IF NOT EXISTS digest VARCHAR DEFAULT '';
    ALTER TABLE old_excluded ADD COLUMN IF NOT EXISTS size BIGINT DEFAULT -1;
    ALTER TABLE old_excluded ADD COLUMN IF NOT EXISTS modified BIGINT DEFAULT -1"""

# Format 2 knew some labels and removals by a name alone. They get no digest, and as `modified` a
# time by which their file existed: a file that is newer than that is another picture.
# Nor did it keep a removed file's path. That had its source's name in front if it was taken, so
# the plain path's label is the file's own only if no other source could have had that path.
_FILES_FROM_2 = """
    INSERT INTO files BY NAME
    WITH waiting AS (
        FROM old_labels ANTI JOIN old_images USING (collection, path)
    ), guessed AS (
        SELECT *, prefix || file AS plain,
               parse_filename(if(is_file, parse_dirpath(location), location))
                   || '/' || plain AS named
        FROM old_excluded JOIN old_sources USING (collection, source)
    ), removed AS (
        SELECT collection, source, file, digest, size, plain,
               if(digest = '', $existed, modified) AS modified,
               CASE WHEN (collection, named) IN (SELECT collection, path FROM waiting) THEN named
                    WHEN NOT EXISTS (
                        FROM old_sources AS other
                        WHERE other.collection = it.collection AND other.source != it.source
                        AND if(other.is_file, it.plain = parse_filename(other.location),
                               starts_with(it.plain, other.prefix))
                    ) THEN plain END AS path
        FROM guessed AS it
    ), known AS (
        SELECT *, false AS removed, false AS gone
        FROM old_images LEFT JOIN old_labels USING (collection, path)
        UNION ALL BY NAME
        SELECT * EXCLUDE (path, plain), plain AS path,
               parse_dirpath(plain, 'forward_slash') AS folder, 0 AS width, 0 AS height,
               true AS removed, false AS gone
        FROM removed LEFT JOIN waiting USING (collection, path)
        UNION ALL BY NAME
        SELECT *, -1 AS source, path AS file, '' AS folder, '' AS digest, -1 AS size,
               $existed AS modified, 0 AS width, 0 AS height, false AS removed, true AS gone
        FROM waiting ANTI JOIN removed USING (collection, path)
    )
    SELECT * EXCLUDE category, category AS label, (hash(uuid()) >> 1)::BIGINT AS id,
           if(gone OR removed, (SELECT coalesce(max(source), 0) + 1 FROM old_sources), source)
               AS turn,
           true AS unchecked
    FROM known"""

_OTHERS_FROM_2 = f"""
    INSERT INTO store VALUES ({FORMAT});
    INSERT INTO collections FROM old_collections;
    INSERT INTO sources FROM old_sources;
    INSERT INTO runs BY NAME FROM old_runs;
    INSERT INTO rankings FROM old_rankings;
    INSERT INTO skipped BY NAME
        SELECT *, (SELECT coalesce(min(source), 0) FROM sources
                   WHERE collection = old_skipped.collection) AS source
        FROM old_skipped;
    INSERT INTO records BY NAME
        SELECT old_records.* REPLACE ({RECORD_ID} AS id), pipeline
        FROM old_records JOIN collections ON collections.id = collection"""


def upgrade(db: duckdb.DuckDBPyConnection, found: int) -> None:
    """Within the caller's transaction, copy the tables of format `found` into present ones."""
    if found == FORMAT:
        return
    tables = [name for (name,) in db.execute("SHOW TABLES").fetchall()]

    for name in tables:
        db.execute(f"CREATE TEMPORARY TABLE old_{name} AS FROM {name}; DROP TABLE {name}")
    db.execute("DROP SEQUENCE record_ids")
    db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
    db.execute(_FROM_1_TO_2)
    db.execute(_FILES_FROM_2, {"existed": time.time_ns() if found == 1 else _last_written(db)})
    db.execute(_OTHERS_FROM_2)
    for name in tables:
        db.execute(f"DROP TABLE old_{name}")


def _last_written(db: duckdb.DuckDBPyConnection) -> int:
    sql = "SELECT path FROM duckdb_databases() WHERE database_name = 'catalogue'"
    [(file,)] = db.execute(sql).fetchall()
    return Path(file).stat().st_mtime_ns
