-- Drawn anew whenever stored readings or vectors are rewritten or dropped, and not merely added to.
-- While it stays the same, what a hub or an index has copied from the wing is still true.
ALTER TABLE wings ADD COLUMN epoch INTEGER NOT NULL DEFAULT 0;
UPDATE wings SET epoch = random();

CREATE INDEX vectors_in_order ON vectors (wing, model, serial, gist);
