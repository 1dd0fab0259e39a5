-- Format 2. Writers take turns, so the tables need no keys, whose indexes would slow every batch.

CREATE TABLE store (format INTEGER NOT NULL);

CREATE TABLE collections (
    id VARCHAR NOT NULL,          -- names the collection's folder
    name VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    pipeline INTEGER NOT NULL,    -- the version of the code that made its signatures
    defaults VARCHAR NOT NULL,    -- search settings, as JSON
    revision BIGINT NOT NULL      -- rises whenever an image, label or source changes
);

CREATE TABLE sources (
    collection VARCHAR NOT NULL,
    source INTEGER NOT NULL,      -- 0 is the collection's own uploads, and has no row
    location VARCHAR NOT NULL,    -- the absolute path of a folder, or of one file
    is_file BOOLEAN NOT NULL,
    prefix VARCHAR NOT NULL       -- what its paths and categories start with
);

CREATE TABLE images (
    collection VARCHAR NOT NULL,
    path VARCHAR NOT NULL,        -- what users see; unique in the collection
    source INTEGER NOT NULL,
    file VARCHAR NOT NULL,        -- relative to the source
    folder VARCHAR NOT NULL,      -- its category, unless it has a label; may be empty
    digest VARCHAR NOT NULL,      -- of the file's content
    size BIGINT NOT NULL,
    modified BIGINT NOT NULL,     -- nanoseconds
    width INTEGER NOT NULL,
    height INTEGER NOT NULL
);

-- Labels and exclusions outlive their images, so a file that comes back gets them back.
CREATE TABLE labels (collection VARCHAR NOT NULL, path VARCHAR NOT NULL, category VARCHAR NOT NULL);
CREATE TABLE excluded (
    collection VARCHAR NOT NULL,
    source INTEGER NOT NULL,
    file VARCHAR NOT NULL,
    -- The file as last seen, to know it under another name.
    digest VARCHAR DEFAULT '',
    size BIGINT DEFAULT -1,
    modified BIGINT DEFAULT -1
);
CREATE TABLE skipped (collection VARCHAR NOT NULL, path VARCHAR NOT NULL, reason VARCHAR NOT NULL);

CREATE SEQUENCE record_ids;
CREATE TABLE records (
    collection VARCHAR NOT NULL,
    recipe VARCHAR NOT NULL,      -- what was computed
    digest VARCHAR NOT NULL,      -- from which content
    id BIGINT NOT NULL DEFAULT nextval('record_ids'),
    batch VARCHAR NOT NULL,       -- rows start to stop of this array file
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL,
    checksum BIGINT NOT NULL
);

CREATE TABLE runs (
    collection VARCHAR NOT NULL,
    run VARCHAR NOT NULL,         -- a random id
    started DOUBLE NOT NULL,      -- seconds since 1970
    plan VARCHAR NOT NULL         -- JSON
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
