#!/bin/sh
# What GSD's roles run. Their prompts are committed, so they can name neither this machine's Python nor one version's
# flags. They name this file, which each user's own install provides. It always exits 0.

# Notes, such as that memory is off, are dropped. A failure is one line of the output.
ask() {
    if { notes=$(run "$@" --if-enabled 2>&1 >&3 </dev/null); } 3>&1; then
        printf '%s\n' "$notes" | grep 'memory is unavailable'
    else
        printf 'Memory gave no answer: %s\n' "$(printf '%s\n' "$notes" | tail -n 1)"
    fi
}

run() {
    PATH="$PATH:$HOME/.local/bin" phasemem "$@"
}

# The work in hand began when its plans were committed.
last_planned() {
    git log -1 --format=%H --diff-filter=A -- ':(top)*.planning/*PLAN.md' 2>/dev/null
}

question=${1-}
[ $# -gt 0 ] && shift

case $question in
brief)
    ask recall --no-write ${1:+"--phase=$1"}
    ;;
topic)
    ask recall "--topic=$*"
    ;;
check)
    ask check ${1:+"--phase=$(dirname -- "$1")"}
    for plan in "$@"; do
        ask recall "--plan=$plan"
    done
    ;;
plan)
    ask recall "--plan=${1-}"
    ;;
error)
    ask recall "--error=$*"
    ;;
why)
    ask why "${1-}"
    ;;
diff)
    base=${1:-$(last_planned)}
    ask recall "--diff=${base:-HEAD}"
    ;;
*)
    echo "Memory gave no answer: this phasemem is older than your prompt; upgrade it, and run phasemem install gsd"
    ;;
esac
exit 0
