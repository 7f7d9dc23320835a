#!/bin/sh
# Runs the phasemem program for Claude Code. A hook exits 0 whatever happens: 2 would drop a prompt or block compaction.

# `phasemem install claude` notes here which Python it ran from.
python=$(cat "${0%/*}/python-path" 2>/dev/null)
if [ -x "$python" ]; then
    set -- "$1" "$python" -P -m phasemem "$@"
elif command -v phasemem >/dev/null 2>&1; then
    set -- "$1" phasemem "$@"
elif [ -x "$HOME/.local/bin/phasemem" ]; then
    set -- "$1" "$HOME/.local/bin/phasemem" "$@"
else
    echo "phasemem: skipped: the phasemem program was not found; install it" >&2
    exit 0
fi
if [ "$1" = mcp ]; then
    shift
    exec "$@"
fi
shift
"$@"
exit 0
