PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

OLDEST := .venv-oldest

.PHONY: audit test lint oldest

audit: $(READY)
	$(BIN)/lemmata audit --no-cache

test: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy lemmata derivations numerics

# The casebook and the pytest plugin, on the oldest versions that pyproject.toml allows. The plugin
# is loaded into whichever pytest a user has, so that is an old one too.
oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet --disable-pip-version-check . \
		$$($(PYTHON) .ci/oldest.py) pytest==7.0.0 pluggy==1.0.0 pytest-xdist==3.0.2
	$(OLDEST)/bin/pytest -q tests/pytest_plugin tests/crosschecks/test_properties.py \
		-k 'plugin or modules_that_are_loaded'
	cd $(OLDEST) && bin/lemmata audit --casebook --no-cache --out reports

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q lemmata derivations numerics tests/properties
	touch $@
