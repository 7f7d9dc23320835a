-- What git has said of a wing's code. Any row can be had again. It holds digests, commits and paths, and no text.
CREATE TABLE code_answers (
    wing INTEGER NOT NULL REFERENCES wings,
    question TEXT NOT NULL,
    -- What the answer was worked out from. With another basis, the question is asked again.
    basis TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (wing, question)
);
