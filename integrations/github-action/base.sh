#!/usr/bin/env bash
# Prints the commit at which the checkout left the branch, tag or commit that is named. Run it inside the repository.
# actions/checkout fetches one commit by default, so this fetches as much more as it takes.

ref=$1
export GIT_TERMINAL_PROMPT=0

commit_of() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

# It ends the script if the history at hand is enough.
try() {
    local commit
    commit=$(commit_of "origin/$ref" || commit_of "$ref") || commit=$fetched
    [ -n "$commit" ] && git merge-base "$commit" HEAD && exit 0
}

fetch() {
    git fetch --quiet --no-tags --no-recurse-submodules "$@" >&2
}

fetched=
try
for depth in 50 2147483647; do
    limit=()
    if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
        limit=("--depth=$depth")
        fetch "${limit[@]}" origin "$(commit_of HEAD)"
    fi
    # Only a plain name is fetched: git would take anything else for an option, or for a place to write to.
    if [[ $ref != [-+]* ]] && git check-ref-format --allow-onelevel "$ref"; then
        fetch "${limit[@]}" origin "${ref#origin/}" && fetched=$(commit_of FETCH_HEAD)
    fi
    try
done
echo "phasemem: the checkout has no commit in common with the input diff" >&2
exit 1
