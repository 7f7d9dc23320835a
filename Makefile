PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test test-all lint wheel-check docs

demo: $(VENV)/.installed
	@"$(BIN)/python" scripts/demo.py

# Compiled first: where Python may not write bytecode, each of the tests' many processes would compile it all again.
test: $(VENV)/.installed-dev
	@"$(BIN)/python" -m compileall -q src
	"$(BIN)/python" -m pytest -n auto -m "not real"

test-all: test
	"$(BIN)/python" scripts/provide.py
	"$(BIN)/python" -m pytest -n auto -m real

lint: $(VENV)/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

wheel-check: $(VENV)/.installed-dev
	"$(BIN)/python" scripts/check_install.py

docs: $(VENV)/.installed
	"$(BIN)/python" scripts/generate.py
	"$(BIN)/python" scripts/surface.py

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "phasemem needs Python 3.11+; try make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --editable .
	@touch "$@"

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --editable ".[dev]"
	@touch "$@" "$(VENV)/.installed"
