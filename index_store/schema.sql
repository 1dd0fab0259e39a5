-- Format 3. Writers take turns, so the tables need no keys, whose indexes would slow every batch.

CREATE TABLE store (format INTEGER NOT NULL);

CREATE TABLE collections (
    id VARCHAR NOT NULL,          -- names the collection's folder
    name VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    pipeline INTEGER NOT NULL,    -- of its records; while any is outdated, that one's
    defaults VARCHAR NOT NULL,    -- search settings, as JSON
    revision BIGINT NOT NULL      -- rises whenever an image, label, field or source changes
);

CREATE TABLE sources (
    collection VARCHAR NOT NULL,
    source INTEGER NOT NULL,      -- 0 is the collection's own uploads, and has no row
    location VARCHAR NOT NULL,    -- the absolute path of a folder, or of one file
    is_file BOOLEAN NOT NULL,
    prefix VARCHAR NOT NULL       -- what its paths and categories start with
);

-- Patterns of files that scans leave out.
CREATE TABLE exclusions (collection VARCHAR NOT NULL, pattern VARCHAR NOT NULL);

-- A row outlives its file for as long as it has a label, fields or a removal to hand on.
CREATE TABLE files (
    collection VARCHAR NOT NULL,
    path VARCHAR NOT NULL,        -- what users see; unique among a collection's images
    source INTEGER NOT NULL,
    file VARCHAR NOT NULL,        -- relative to the source
    folder VARCHAR NOT NULL,      -- its category, unless it has a label; may be empty
    digest VARCHAR NOT NULL,      -- of the content; empty where an older format did not keep it
    size BIGINT NOT NULL,
    modified BIGINT NOT NULL,     -- nanoseconds
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    changed BIGINT,               -- the file's ctime, which a rename alters too; -1 once a run saw it gone
    id BIGINT NOT NULL,           -- random, and kept through moves
    turn BIGINT NOT NULL,         -- only files of this turn or a later one can inherit from it
    label VARCHAR,
    removed BOOLEAN NOT NULL DEFAULT false,   -- by the user
    gone BOOLEAN NOT NULL DEFAULT false,      -- the file is no longer at its place
    trash VARCHAR,                -- the item that brings it back
    unchecked BOOLEAN NOT NULL DEFAULT false  -- decoded by a version before format 3
);
CREATE VIEW images AS FROM files WHERE NOT removed AND NOT gone;

-- What people have said about an image, besides its label.
CREATE TABLE fields (
    collection VARCHAR NOT NULL,
    id BIGINT NOT NULL,           -- of the row in files
    field VARCHAR NOT NULL,       -- its name, or "set=" and the name of a set that the image is in
    value VARCHAR NOT NULL        -- JSON: text, a number, or a list of keywords
);

-- What a file says about itself in EXIF, IPTC or XMP. Content that has no row is not read yet.
CREATE TABLE metadata (
    collection VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    taken VARCHAR,                -- as much of 2019-06-30T14:05:00 as is known
    camera VARCHAR,
    title VARCHAR,
    description VARCHAR,
    keywords VARCHAR[],
    rating INTEGER,
    latitude DOUBLE,
    longitude DOUBLE
);

CREATE TABLE skipped (
    collection VARCHAR NOT NULL,
    source INTEGER NOT NULL,      -- whose rescan replaces the row
    path VARCHAR NOT NULL,
    reason VARCHAR NOT NULL
);

CREATE TABLE label_problems (
    collection VARCHAR NOT NULL,
    sheet VARCHAR NOT NULL,       -- the name of the labels file, or the id of a waiting row
    path VARCHAR NOT NULL,
    reason VARCHAR NOT NULL
);

CREATE TABLE records (
    collection VARCHAR NOT NULL,
    recipe VARCHAR NOT NULL,      -- what was computed
    digest VARCHAR NOT NULL,      -- from which content
    id BIGINT NOT NULL,           -- a hash of the digest and the checksum
    batch VARCHAR NOT NULL,       -- rows start to stop of this array file
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL,
    checksum BIGINT NOT NULL,
    pipeline INTEGER NOT NULL     -- the version of the code that made it
);

CREATE TABLE runs (
    collection VARCHAR NOT NULL,
    run VARCHAR NOT NULL,         -- a random id
    started DOUBLE NOT NULL,      -- seconds since 1970
    plan VARCHAR NOT NULL,        -- JSON
    trash VARCHAR
);

CREATE TABLE rankings (
    collection VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    setting INTEGER NOT NULL,     -- its place in the plan
    query VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    ranks INTEGER[] NOT NULL,     -- of the other images of that category, from 1
    nearest VARCHAR[] NOT NULL,   -- the categories of the first hits
    seconds DOUBLE NOT NULL,
    exact BOOLEAN NOT NULL
);

CREATE TABLE trash (
    collection VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    summary VARCHAR NOT NULL,
    time DOUBLE NOT NULL,         -- seconds since 1970
    bytes BIGINT NOT NULL,
    held VARCHAR NOT NULL,        -- the row of a collection or a source, as JSON
    emptied BOOLEAN NOT NULL DEFAULT false  -- its files are being deleted
);

CREATE TABLE overwritten (
    collection VARCHAR NOT NULL,
    trash VARCHAR NOT NULL,
    id BIGINT NOT NULL,           -- of the row in files
    field VARCHAR NOT NULL,       -- as in fields, or "category" for the label
    value VARCHAR,
    replacement VARCHAR
);
