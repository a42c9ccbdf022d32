# The targets that people type. Each runs its steps in order, and compiles in a parallel sub-make.

# Golden files, hard cases and corpora. Tests that need them are skipped without them.
HEARKEN_REFERENCE ?= $(realpath ../shared)
export HEARKEN_REFERENCE
export HEARKEN_BIN := $(abspath $(BIN))
# What a test's own program needs in order to link with this variant's library.
export HEARKEN_VARIANT_FLAGS := $(VARIANT_FLAGS_$(VARIANT))

# Only a recipe can see a -j from the command line, so these must stay unexpanded until then.
parallel = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
dependencies = CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' tools/dependencies.sh

# Only the command line overrides this, so a stray variable cannot leave tests out.
TESTS := unit tests/recipe tests/docs tests/release tests/cli tests/gpu

tasks := install uninstall deb wheel install-check docs arm-check arm-compile fuzz fuzz-check \
  demo test test-programs emulator-check peer-test lint bench gpu-check gpu-bench gpu-pack release-check clean
.PHONY: all $(tasks) help
# With -j, two of these targets would compile the same files at once.
ifneq ($(filter $(tasks),$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

all: ## Build the tools into build/bin
	@$(dependencies) build
	@$(MAKE) $(parallel) binaries shared-library

install: ## Build, and install under PREFIX (/usr/local), staged in DESTDIR if that is given
	@$(dependencies) build
	@$(MAKE) $(parallel) $(INSTALLED_GOALS)
	@tools/install/install.sh $(PRODUCTS)

uninstall: ## Remove what make install put under PREFIX
	@tools/install/install.sh --remove

deb: ## Build a Debian package in build/
	@$(dependencies) --install build deb
	@$(MAKE) $(parallel) $(INSTALLED_GOALS)
	@tools/install/deb.sh $(PACKAGE) $(PRODUCTS)

wheel: ## Build the Python package's wheel in build/
	@$(dependencies) --install build wheel
	@$(MAKE) $(parallel) shared-library
	@rm -f build/hearken-*.whl
	@[[ -x build/wheel-venv/bin/pip ]] || python3 -m venv --clear build/wheel-venv
	@build/wheel-venv/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir build .
	@echo Made build/hearken-*.whl

demo: ## Train on real speech, print a word error rate and transcribe a file (DEMO_ARGS go to the recipe)
	@$(dependencies) --install build downloads
	@$(MAKE) $(parallel) binaries
	@egs/festvox_ru/run.sh --demo true $(DEMO_ARGS)

test: ## Run the unit, command-line, recipe, manual and compatibility tests (or those of TESTS: unit, folders or Bats files)
	@$(dependencies) --install build test
	@$(MAKE) --no-print-directory test-programs
	@tools/run-tests.sh $(if $(filter unit,$(TESTS)),--unit $(UNIT_TESTS) --unit $(EMULATOR_TESTS)) \
	  $(filter-out unit,$(TESTS))

test-programs:
	@$(MAKE) $(parallel) binaries shared-library unit-tests stand-in emulator

emulator-check: ## Run the CUDA kernels on the CPU under ASan, UBSan and TSan
	@$(dependencies) --install build test
	@$(MAKE) $(parallel) sanitized-emulator-runs

arm-check: ## Cross-compile the op tests (or those of ARM_MODULES) for aarch64 and run them under qemu
	@$(dependencies) --install arm
	@tools/arm-sysroot.sh $(ARM_SYSROOT)
	@$(MAKE) $(parallel) $(ARM_VARIABLES) UNIT_MODULES='$(ARM_MODULES)' LIB_SOURCES='$(ARM_SOURCES)' unit-tests
	@qemu-aarch64 -cpu neoverse-n1 -L $(ARM_SYSROOT) $(ARM_BUILD)/unit-tests --gtest_brief=1

arm-compile: ## Check that the source of every library and tool compiles for aarch64
	@$(dependencies) --install arm
	@tools/arm-sysroot.sh $(ARM_SYSROOT)
	@$(MAKE) $(parallel) $(ARM_VARIABLES) parse-sources

fuzz: ## Fuzz each parser for 5 CPU minutes under ASan and UBSan (FUZZ_ARGS go to tools/fuzz.sh)
	@$(dependencies) --install build fuzz
	@$(MAKE) $(parallel) fuzzer
	@tools/fuzz.sh $(FUZZ_ARGS) $(FUZZER)

fuzz-check: ## Fuzz each parser on a fixed, short run of inputs
	@$(MAKE) --no-print-directory fuzz FUZZ_ARGS='--runs 20000'

peer-test: ## Check our files and numbers against Kaldi and PyTorch, which it installs
	@$(dependencies) --install build test peer
	@$(MAKE) $(parallel) binaries
	@tools/peers.sh tools/run-tests.sh tests/peer

install-check: ## Install the package, the wheel and a build of a fresh clone, use them, and remove them
	@$(dependencies) --install build test deb install
	@$(MAKE) --no-print-directory deb
	@CXX='$(CXX)' CXXFLAGS='$(CXXFLAGS)' tools/install/check.sh $(PACKAGE)
	@$(MAKE) --no-print-directory wheel
	@tools/install/check-wheel.sh build/hearken-*.whl

docs: ## Write docs/tools.md from the tools' help
	@$(dependencies) build
	@$(MAKE) $(parallel) binaries
	@tools/describe-tools.sh markdown $(BIN)/hearken >$(OBJ)/tools.md
	@mv $(OBJ)/tools.md docs

lint: ## Check layout, warnings and module layering in C++, shell and Python
	@$(dependencies) --install build test lint
	@$(MAKE) $(parallel) WERROR=1 binaries unit-tests emulator bench-tools \
	  $(if $(WITH_CUDA),$(GPU_TEST_OBJECTS))
	@$(MAKE) --no-print-directory kernel-check
	@LINT_CUDA=$(if $(WITH_CUDA),yes,no) tools/lint.sh $(filter-out -Werror,$(SOURCE_FLAGS)) \
	  $$('$(MPICC)' --showme:compile | sed -E 's/(^| )-I/\1-isystem /g') -DOMPI_SKIP_MPICXX \
	  -Iinclude -Itests/unit $(if $(WITH_CUDA),$(CUDA_INCLUDES),-idirafter tests/cuda-emulator)

bench: ## Time our tools alternately with their peers (BENCH_ARGS go to tools/bench/bench.py)
	@$(dependencies) --install build bench
	@$(MAKE) $(parallel) binaries bench-tools
	@tools/peers.sh bash -c '"$$HEARKEN_TORCH/bin/python" tools/bench/bench.py "$$@"' - $(BENCH_ARGS)

gpu-check: ## Test the CUDA module on this machine's GPU, with logs in GPU_LOGS (CHECK_ARGS go to tools/gpu/check.sh)
	+@$(on_gpu_node) tools/gpu/check.sh $(CHECK_ARGS)

gpu-bench: ## Time training and the encoders on the GPU beside PyTorch (BENCH_ARGS go to tools/gpu/bench.sh)
	+@$(on_gpu_node) tools/gpu/bench.sh $(BENCH_ARGS)

gpu-pack: ## Gather into gpu-pack/ what those two need on a node with no packages
	@$(dependencies) --install build test
	@CXX='$(CXX)' tools/gpu/pack.sh '$(GPU_MODULES)' '$(GPU_LIBS)'

release-check: ## Run the checks that are too long for CI, skipping those that have passed (RELEASE_ARGS go to tools/release-check.sh)
	+@tools/release-check.sh $(RELEASE_ARGS)

clean: ## Remove build/
	rm -rf build

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' tools/make/tasks.mk
	@echo 'Variables: PREFIX, CUDA, CUDA_ARCH, MPI, CXX, VARIANT=debug|asan|tsan, WERROR=1, V=1. INSTALL has the rest.'
