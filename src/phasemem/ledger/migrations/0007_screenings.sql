-- The newest guard that has judged each reading, and why it would refuse it. A reading with no row is older than that.
CREATE TABLE screenings (
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    guard INTEGER NOT NULL,
    refusal TEXT NOT NULL,
    PRIMARY KEY (reading)
);
