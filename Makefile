# Needs Python 3.11 or later, make and npm. Each target sets up whatever else it uses.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NPM_TOOLS := node_modules/.installed

.PHONY: run dev test checks test-sqlite test-postgres test-slow faults fuzz lint bytecode frontend browser bench bench-server bench-start bench-browser bench-wide bench-queries soak screenshots wheel lock

run: $(INSTALLED)
	@$(BIN)/seed-agents $(ARGS)

dev: $(INSTALLED)
	$(BIN)/reflex run

# All at once, and on more workers than two cores would suggest, since a test waits for much of its time.
test:
	$(MAKE) --file $(firstword $(MAKEFILE_LIST)) --jobs --keep-going checks

checks: test-sqlite test-postgres frontend lint

test-sqlite: $(NPM_TOOLS) browser bytecode
	$(BIN)/pytest -n 3 --dist loadfile -m "not slow" $(ARGS)

test-postgres: $(NPM_TOOLS) bytecode
	$(BIN)/pytest --quiet --postgres tests/server tests/accounts tests/web/test_frames.py

test-slow: $(NPM_TOOLS) browser frontend
	$(BIN)/pytest -m slow $(ARGS)

faults: $(INSTALLED)
	$(BIN)/python -m tests.faults.storm --databases postgres sqlite $(ARGS)

fuzz: $(INSTALLED)
	$(BIN)/uv pip install --quiet --python $(BIN)/python atheris
	$(BIN)/python -m tests.fuzz.run $(ARGS)

# Playwright brings a recent Node, on which pyright takes a third less CPU than on Node 20.
lint: $(INSTALLED) $(NPM_TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$$(echo "$$PWD"/.venv/lib/python*/site-packages/playwright/driver):$$PATH" \
		PYRIGHT_PYTHON_IGNORE_WARNINGS=1 $(BIN)/pyright
	$(BIN)/lint-imports --no-logo
	npm run check --if-present

# Where PYTHONDONTWRITEBYTECODE is set, each of the many processes would compile the source anew.
bytecode: $(INSTALLED)
	@$(BIN)/python -m compileall -q seed_agents components tests/support

# Builds the site into the cache, so that no test has to wait for it.
frontend: bytecode
	@$(BIN)/python -c 'from seed_agents.web.frontend.build import compiled_frontend as built; built().__enter__()'

browser: $(INSTALLED)
	@command -v chromium >/dev/null || command -v chromium-headless-shell >/dev/null || \
		$(BIN)/playwright install --only-shell chromium

bench: bench-server bench-start bench-browser bench-wide

# ARGS can name rows and a peer: see docs/performance.md.
bench-server: $(INSTALLED) bytecode
	@$(BIN)/python -m benchmarks.server $(ARGS)

bench-start: $(INSTALLED) bytecode
	@$(BIN)/python -m benchmarks.start

bench-browser: browser bytecode
	@$(BIN)/python -m benchmarks.browser $(ARGS)

bench-wide: browser bytecode
	@$(BIN)/python -m benchmarks.wide $(ARGS)

bench-queries: $(INSTALLED) bytecode
	@$(BIN)/python -m benchmarks.wide.queries $(ARGS)

soak: browser
	$(BIN)/python -m tests.soak $(ARGS)

# ARGS can name stops: see docs/accessibility.md.
screenshots: browser bytecode
	@$(BIN)/python -m scripts.screenshots $(ARGS)

wheel: $(INSTALLED)
	$(BIN)/python scripts/wheel.py

# After a change of dependencies. `make lock ARGS=--upgrade` also moves the Python pins forward.
lock: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt $(ARGS)
	$(BIN)/python scripts/lock_frontend.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed: name it, as in make run PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt \
		--editable . --group dev
	@touch $@

$(NPM_TOOLS): package.json
	@command -v npm >/dev/null || { echo "npm is needed: install Node.js, which includes it." >&2; exit 1; }
	npm install --no-audit --no-fund --no-update-notifier --no-package-lock
	@touch $@
