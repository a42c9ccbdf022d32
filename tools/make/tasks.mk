# The targets that people type. Each runs its steps in order, and compiles in a parallel sub-make.

# Golden files, hard cases and corpora. Tests that need them are skipped without them.
HEARKEN_REFERENCE ?= $(realpath ../shared)
export HEARKEN_REFERENCE
export HEARKEN_BIN := $(abspath $(BIN))

# Only a recipe can see a -j from the command line, so these must stay unexpanded until then.
parallel = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
dependencies = CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' tools/dependencies.sh

.PHONY: all demo test peer-test lint bench release-check clean help
# With -j, two of these targets would compile the same files at once.
ifneq ($(filter demo test peer-test lint bench release-check clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

all: ## Build the tools into build/bin
	@$(dependencies) build
	@$(MAKE) $(parallel) binaries

demo: ## Train on real speech, decode and print a word error rate (DEMO_ARGS go to the recipe)
	@$(dependencies) --install build
	@$(MAKE) $(parallel) binaries
	@egs/festvox_ru/run.sh $(DEMO_ARGS)

test: ## Run the unit, command-line and recipe tests
	@$(dependencies) --install build test
	@$(MAKE) $(parallel) binaries unit-tests stand-in
	@tools/run-tests.sh --unit $(UNIT_TESTS) tests/cli tests/recipe

peer-test: ## Check our files and numbers against Kaldi and PyTorch, which it installs
	@$(dependencies) --install build test peer
	@$(MAKE) $(parallel) binaries
	@tools/peers.sh tools/run-tests.sh tests/peer

lint: ## Check layout, warnings and module layering in C++, shell and Python
	@$(dependencies) --install build test lint
	@$(MAKE) $(parallel) WERROR=1 binaries unit-tests bench-tools
	@tools/lint.sh $(filter-out -Werror,$(SOURCE_FLAGS)) -Itests/unit

bench: ## Time our tools alternately with their peers (BENCH_ARGS go to tools/bench/bench.py)
	@$(dependencies) --install build
	@$(MAKE) $(parallel) binaries bench-tools
	@tools/peers.sh bash -c '"$$HEARKEN_TORCH/bin/python" tools/bench/bench.py "$$@"' - $(BENCH_ARGS)

release-check: ## Run the full recipes against their word error rate limits
	@$(dependencies) --install build recipes
	@$(MAKE) $(parallel) binaries
	@tools/release-check.sh

clean: ## Remove build/
	rm -rf build

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' tools/make/tasks.mk
	@echo 'Variables: CXX, CXXFLAGS, VARIANT=debug|asan|tsan, WERROR=1, V=1. INSTALL has the rest.'
