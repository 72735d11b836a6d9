PYTHON ?= python3
VENV ?= $(if $(filter lint,$(MAKECMDGOALS)),.venv-lint,.venv)

.PHONY: demo test test-slow lint

demo: $(VENV)/has-journey
	$(VENV)/bin/python examples/groceries.py

PYTEST = $(VENV)/bin/python -m pytest --quiet --numprocesses auto --maxprocesses 4

test: $(VENV)/has-test
	$(PYTEST) -m 'not slow'

test-slow: $(VENV)/has-test
	$(PYTEST) -m slow

# mypy and dbt need different versions of pathspec, so this has an environment of its own.
lint: $(VENV)/has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

# Install the project with one of its extras.
$(VENV)/has-%: pyproject.toml
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable '.[$*]'
	touch $@
