PYTHON ?= python3
FUZZ ?= 10
BIN := .venv/bin
SOURCES := pyproject.toml setup.py join_kernel.py $(shell find build_backend src -name '*.py' -o -name '*.pxd' -o -name '*.toml')
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo play test test-routers test-platforms suite-compiled suite-uncompiled wheel-tests bench fuzz clean

demo: .venv/installed
	$(BIN)/python -m tiptap_actors.examples.arena2d --headless --seed 1 --ticks 3600 --latency-ms 80 --loss 0.05

play: .venv/with-arena
	$(BIN)/python -m tiptap_actors.examples.arena2d

test: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -c "import tiptap_actors as t; exit(None if t.COMPILED else 'make test needs a C compiler')"
	$(MAKE) -j2 suite-compiled suite-uncompiled wheel-tests

suite-compiled:
	$(BIN)/pytest -q

# Side by side with the other, so its output waits until it ends.
suite-uncompiled:
	@out=$$(PYTHONPATH="$(CURDIR)/src" $(BIN)/pytest -q -p no:cacheprovider 2>&1); status=$$?; \
		printf '\n%s\n' "$$out"; exit $$status

# Whether the wheel workflow's tests can be collected with only what the workflow installs.
wheel-tests:
	$(BIN)/pytest -q -p no:cacheprovider tests/building/check_wheel_tests.py

# It needs nftables, iproute2 and coturn. It runs in new namespaces that have no way out, and
# the kernel removes them, with every process in them, when the tests end.
test-routers: .venv/with-test
	unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc \
		$(BIN)/pytest -q tests/net/routers/check_routers.py

# It downloads into .platforms, or the folder that TIPTAP_ACTORS_PLATFORMS names.
test-platforms: .venv/with-test
	$(INSTALL) nuitka pyinstaller
	PYTHONPATH="$(CURDIR)/tests" $(BIN)/python -m platforms.emulation $(ONLY)

bench: .venv/with-bench
	$(BIN)/python -m benchmarks --plot build/speed.png

# Each fuzzer runs FUZZ times as many cases, on a build that AddressSanitizer watches.
fuzz:
	$(PYTHON) -m venv .venv-checked
	TIPTAP_ACTORS_BUILD=checked .venv-checked/bin/pip install --quiet ".[test]"
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so)" ASAN_OPTIONS=detect_leaks=0 \
		PYTHONMALLOC=malloc TIPTAP_ACTORS_FUZZ=$(FUZZ) .venv-checked/bin/pytest -q -k fuzz

clean:
	rm -rf .venv .venv-checked .platforms build dist

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

# Installed, never editable: a stale extension beside an edited source file would win the import.
.venv/installed: .venv/pyvenv.cfg $(SOURCES)
	rm -rf build
	$(INSTALL) .
	touch $@

.venv/with-%: .venv/pyvenv.cfg $(SOURCES)
	rm -rf build
	$(INSTALL) ".[$*]"
	touch $@ .venv/installed
