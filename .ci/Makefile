# The project's targets on a new Debian machine. Each waits only for what it needs, so downloads leave no core idle.
include Makefile

.PHONY: debian-packages

browser test-postgres: debian-packages

debian-packages:
	command -v bwrap && command -v chromium-headless-shell && command -v haproxy && ls /usr/lib/postgresql/*/bin/initdb || { \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
			bubblewrap chromium-headless-shell haproxy postgresql >/dev/null; }

# conda-forge's Python is built with profile-guided optimisation, and takes a fifth less CPU than a plain build.
# Outside the system's folders, every start of the sandbox would mount each of its 90 libraries.
FAST_PYTHON := /usr/local/lib/seed-agents-ci/bin/python3
PYTHON = $(shell command -v $(FAST_PYTHON) || echo python3)

$(BIN)/uv: | $(FAST_PYTHON)

# Without micromamba, the tests run on python3.
$(FAST_PYTHON):
	-micromamba create --quiet --yes --prefix $(@:/bin/python3=) --channel conda-forge python=3.11
