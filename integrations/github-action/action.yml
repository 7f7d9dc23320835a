name: phasemem
description: Puts a phase's memory brief, its plan check and the record on a change's files in the job summary.
inputs:
  phase:
    description: A phase's number, folder name or path. By default the phase in hand.
    default: ""
  project:
    description: The folder that holds .planning/.
    default: "."
  diff:
    description: A branch, tag or commit, such as a pull request's base. Adds the record on the files changed since.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.12"
        update-environment: false
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/phasemem-cache
        # The palace only catches up, so any earlier one is a good start.
        key: phasemem-${{ runner.os }}-${{ github.sha }}
        restore-keys: phasemem-${{ runner.os }}-
    - name: Install phasemem
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/phasemem-venv" &&
          "$RUNNER_TEMP/phasemem-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.." ||
          echo "::warning::phasemem could not be installed"
    - name: Recall and check
      shell: bash
      env:
        INPUT_PHASE: ${{ inputs.phase }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_DIFF: ${{ inputs.diff }}
        PHASEMEM_HOME: ${{ runner.temp }}/phasemem-cache/home
        HF_HUB_CACHE: ${{ runner.temp }}/phasemem-cache/models
      run: PATH="$RUNNER_TEMP/phasemem-venv/bin:$PATH" bash "$GITHUB_ACTION_PATH/summary.sh"
