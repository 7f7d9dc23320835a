-- What a person or an agent ruled about two decisions: `supersedes`, `amends` or `dismissed`.
-- Each end is an item's id, and also its drawer and label, which outlast a change of its wording.
CREATE TABLE verdicts (
    wing INTEGER NOT NULL REFERENCES wings,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    old_place TEXT NOT NULL,
    new_place TEXT NOT NULL,
    verdict TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (wing, old, new)
);

-- Drawers retired because their files were deleted. `spared` marks an undone pruning, which is not repeated.
CREATE TABLE prunings (
    wing INTEGER NOT NULL REFERENCES wings,
    drawer TEXT NOT NULL,
    batch INTEGER NOT NULL,
    reason TEXT NOT NULL,
    at TEXT NOT NULL,
    spared INTEGER NOT NULL,
    PRIMARY KEY (wing, drawer)
);

-- Ids only: a tunnel's label and evidence are read from its two items, and so go when either is forgotten.
CREATE TABLE tunnels (
    wing INTEGER NOT NULL REFERENCES wings,
    item TEXT NOT NULL,
    other_wing INTEGER NOT NULL REFERENCES wings,
    other_item TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (wing, item, other_wing)
);

-- The settings in a repository's own file that the user has agreed to, by running `init`.
CREATE TABLE consents (
    wing INTEGER NOT NULL REFERENCES wings,
    setting TEXT NOT NULL,
    PRIMARY KEY (wing, setting)
);
