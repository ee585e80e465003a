# Each target makes the virtual environment that it needs.
PYTHON ?= python3
# The newest for which every benchmark peer has a build: EGTtools has none after it.
PEER_PYTHON ?= python3.12
DEMO := .venv-demo
DEV := .venv
PEERS := .venv-peers

.PHONY: demo test docs bench clean

demo: $(DEMO)/installed
	$(DEMO)/bin/gtml solve configs/rps.yaml
	@echo
	$(DEMO)/bin/gtml mw configs/rps.yaml

test: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports
	$(DEV)/bin/pytest -q --numprocesses 2

docs: $(DEV)/installed
	$(DEV)/bin/python -m tests.manual

bench: $(DEV)/installed $(PEERS)/installed
	$(DEV)/bin/python -m benchmarks --peers $(PEERS)/bin/python $(ONLY)

clean:
	rm -rf $(DEMO) $(DEV) $(PEERS)

$(DEMO)/installed: PACKAGES = --editable .
$(DEV)/installed: PACKAGES = --editable '.[dev]'
$(PEERS)/installed: override PYTHON = $(PEER_PYTHON)
$(PEERS)/installed: PACKAGES = --requirement benchmarks/peers.txt
$(DEMO)/installed $(DEV)/installed: pyproject.toml
$(PEERS)/installed: benchmarks/peers.txt

$(DEMO)/installed $(DEV)/installed $(PEERS)/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet $(PACKAGES)
	touch $@
