-- Where a version of a checkout's file was first filed. git forgets a branch once that is deleted.
CREATE TABLE origins (
    wing INTEGER NOT NULL REFERENCES wings,
    drawer TEXT NOT NULL,
    hash TEXT NOT NULL,
    branch TEXT NOT NULL,
    -- Digests of what the project was known by, separated by spaces. One wing may serve several projects.
    marks TEXT NOT NULL,
    linked INTEGER NOT NULL,
    PRIMARY KEY (wing, drawer, hash)
);

-- Which phase had which number at some time: a JSON list of pairs, each a number and the digest of a name.
CREATE TABLE numberings (
    wing INTEGER NOT NULL REFERENCES wings,
    id TEXT NOT NULL,
    phases TEXT NOT NULL,
    PRIMARY KEY (wing, id)
);

-- The numbering under which a version was written, from `line` on until the next row's. The first row is line 0.
CREATE TABLE written_under (
    wing INTEGER NOT NULL REFERENCES wings,
    drawer TEXT NOT NULL,
    hash TEXT NOT NULL,
    line INTEGER NOT NULL,
    numbering TEXT NOT NULL,
    PRIMARY KEY (wing, drawer, hash, line)
);
