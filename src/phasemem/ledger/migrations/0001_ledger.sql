CREATE TABLE wings (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- Raised by every write to the wing, so that a reader can tell whether what it holds is stale.
    revision INTEGER NOT NULL DEFAULT 0
);

-- What a project is known by (a remote, a root commit, a path), and the wings that it may use.
CREATE TABLE marks (
    mark TEXT NOT NULL,
    wing INTEGER NOT NULL REFERENCES wings,
    home INTEGER NOT NULL,
    PRIMARY KEY (mark, wing)
);

CREATE TABLE phases (
    wing INTEGER NOT NULL REFERENCES wings,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    number TEXT NOT NULL,
    workstream TEXT NOT NULL,
    dir TEXT NOT NULL,
    archived INTEGER NOT NULL,
    PRIMARY KEY (wing, key)
);

CREATE TABLE drawers (
    wing INTEGER NOT NULL REFERENCES wings,
    id TEXT NOT NULL,
    phase TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    room TEXT NOT NULL,
    source TEXT,
    -- Set once forgotten: the hashes that its versions had, by which a moved file is still known.
    tombstone TEXT,
    PRIMARY KEY (wing, id)
);

-- One text of a drawer as the reader saw it. Versions that differ in encoding or line ends share one.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    wing INTEGER NOT NULL,
    drawer TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    reader INTEGER NOT NULL,
    has_facts INTEGER NOT NULL,
    outline TEXT NOT NULL,
    learned_at TEXT NOT NULL,
    UNIQUE (wing, drawer, text_hash),
    FOREIGN KEY (wing, drawer) REFERENCES drawers
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    wing INTEGER NOT NULL,
    drawer TEXT NOT NULL,
    hash TEXT NOT NULL,
    reading INTEGER NOT NULL REFERENCES readings,
    size INTEGER NOT NULL,
    captured_at TEXT NOT NULL,
    UNIQUE (wing, drawer, hash),
    FOREIGN KEY (wing, drawer) REFERENCES drawers
);
CREATE INDEX versions_by_reading ON versions (reading);

CREATE TABLE contents (
    version INTEGER PRIMARY KEY REFERENCES versions ON DELETE CASCADE,
    content BLOB NOT NULL
);

CREATE TABLE items (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    wing INTEGER NOT NULL,
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    detail TEXT NOT NULL,
    -- The hash of the text that is embedded for it.
    gist TEXT NOT NULL
);
CREATE INDEX items_by_reading ON items (reading);
CREATE INDEX items_by_id ON items (wing, id);

CREATE TABLE forgotten_items (
    wing INTEGER NOT NULL REFERENCES wings,
    id TEXT NOT NULL,
    PRIMARY KEY (wing, id)
);

-- A stretch of a reading's text, from character `start` up to `stop`.
CREATE TABLE passages (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL
);
CREATE INDEX passages_by_reading ON passages (reading);

-- When a fact holds follows from its reading's phase and from which reading stands.
CREATE TABLE facts (
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    item TEXT,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    line INTEGER NOT NULL
);
CREATE INDEX facts_by_reading ON facts (reading);

CREATE TABLE vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    wing INTEGER NOT NULL REFERENCES wings,
    model TEXT NOT NULL,
    gist TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (wing, model, gist)
);

-- What each checkout's files held when last looked at. While `stamp` matches, a file is not read again.
CREATE TABLE sightings (
    wing INTEGER NOT NULL REFERENCES wings,
    checkout TEXT NOT NULL,
    source TEXT NOT NULL,
    stamp TEXT NOT NULL,
    drawer TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (wing, checkout, source)
);

CREATE TABLE runs (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    wing INTEGER NOT NULL REFERENCES wings,
    at TEXT NOT NULL,
    point TEXT NOT NULL,
    phase TEXT,
    status TEXT NOT NULL,
    reason TEXT
);
CREATE INDEX runs_by_wing ON runs (wing, serial);
