"""The work behind each hook. The hub runs it, or else `python -m phasemem.worker` does."""
