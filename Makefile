PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: audit test lint

audit: $(READY)
	$(BIN)/lemmata audit

test: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy lemmata derivations numerics

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q lemmata derivations numerics tests/properties
	touch $@
