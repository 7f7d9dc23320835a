"""A module for each kind of artifact, with `read(source) -> Cuttings`. `phasemem.kinds` says which reads which."""
