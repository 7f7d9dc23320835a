-- Times are seconds since 1970, by the database's clock, so that machines which disagree still agree on expiry.
CREATE TABLE sessions (
    wing INTEGER NOT NULL REFERENCES wings,
    agent TEXT NOT NULL,
    host TEXT NOT NULL,
    branch TEXT NOT NULL,
    since REAL NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (wing, agent)
);

CREATE TABLE claims (
    wing INTEGER NOT NULL REFERENCES wings,
    path TEXT NOT NULL,
    agent TEXT NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (wing, path)
);

CREATE TABLE handoffs (
    wing INTEGER NOT NULL REFERENCES wings,
    id TEXT NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT,
    state TEXT NOT NULL,
    -- JSON: summary, paths, blockers, next steps and priority.
    body TEXT NOT NULL,
    pushed REAL NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (wing, id)
);
