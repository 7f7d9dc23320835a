#!/usr/bin/env bash
# Appends a phase's brief and plan check to the job summary. Memory never fails a job.

project=(--project "${INPUT_PROJECT:-.}")
phase=("${project[@]}" ${INPUT_PHASE:+"--phase=$INPUT_PHASE"})

phasemem sync "${project[@]}"
{
    phasemem recall --no-write "${phase[@]}" || echo "phasemem could not recall; the job's log says why."
    printf '\n## Plan check\n\n'
    phasemem check "${phase[@]}" || echo "The plans were not checked; the job's log says why."
} >>"$GITHUB_STEP_SUMMARY"
exit 0
