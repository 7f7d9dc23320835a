"""Installing into GSD, Claude Code and Pi, and taking it all out again. `table.py` lists the hosts."""
