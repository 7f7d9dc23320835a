-- What has gone from a wing to somewhere else: an official MemPalace, or the files under .planning/memory/.
-- A row holds digests and names, never remembered text, so that forgetting leaves none here.
CREATE TABLE sent (
    wing INTEGER NOT NULL REFERENCES wings,
    target TEXT NOT NULL,
    key TEXT NOT NULL,
    -- What the target is known to hold; empty while a delivery is under way.
    state TEXT NOT NULL,
    -- What it takes to find the thing there again.
    handle TEXT NOT NULL,
    PRIMARY KEY (wing, target, key)
);
