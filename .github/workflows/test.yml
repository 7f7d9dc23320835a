name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/phasemem-tools
            ~/.cache/huggingface
          key: tools-${{ hashFiles('scripts/provide.py') }}
      - run: .ci/run
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install ".[dev]"
      - run: python scripts/demo.py
      - run: python -m pytest -n auto -m "not real"
        if: runner.os != 'Windows'
      # The other tests provoke their faults with signals, shell scripts and file modes.
      - run: python -m pytest -n auto -m "not real" tests/compat tests/memory/recall tests/memory/history/test_supersession.py
        if: runner.os == 'Windows'
