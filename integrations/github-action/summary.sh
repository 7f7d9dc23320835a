#!/usr/bin/env bash
# Appends a phase's brief, its plan check and the record on a change's files to the job summary. Memory never fails a job.

project=(--project "${INPUT_PROJECT:-.}")
phase=("${project[@]}" ${INPUT_PHASE:+"--phase=$INPUT_PHASE"})

on_the_change() {
    local base record
    base=$(cd -- "${INPUT_PROJECT:-.}" && bash "$GITHUB_ACTION_PATH/base.sh" "$INPUT_DIFF") &&
        record=$(phasemem recall "--diff=$base" "${project[@]}") &&
        printf '%s\n' "${record:-Nothing is on record for the changed files.}"
}

phasemem sync "${project[@]}"
{
    phasemem recall --no-write "${phase[@]}" || echo "phasemem could not recall; the job's log says why."
    printf '\n## Plan check\n\n'
    phasemem check "${phase[@]}" || echo "The plans were not checked; the job's log says why."
    if [ -n "$INPUT_DIFF" ]; then
        printf '\n## Changed files\n\n'
        on_the_change || echo "The change was not looked at; the job's log says why."
    fi
} >>"$GITHUB_STEP_SUMMARY"
exit 0
