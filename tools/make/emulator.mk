# Compiles the CUDA module's sources for the CPU, against tests/cuda-emulator. It needs no toolkit.
# Each flavour's folder holds lib/libhearken-cuda.so and a test program that loads it. A sanitizer
# instruments only the CUDA sources, so the library, the tests and the emulator are compiled once.

EMULATOR := $(OBJ)/emulator
EMULATOR_TESTS := $(EMULATOR)/plain/unit-tests
export HEARKEN_EMULATED_MODULE := $(abspath $(EMULATOR))/plain/lib/libhearken-cuda.so

EMULATOR_INCLUDES := -Itests/cuda-emulator
EMULATOR_TEST_SOURCES := $(wildcard tests/cuda-emulator/*-test.cc) tests/cuda-emulator/main.cc
EMULATOR_SOURCES := $(filter-out $(EMULATOR_TEST_SOURCES),$(wildcard tests/cuda-emulator/*.cc))
EMULATOR_OBJECTS := $(call objects,$(EMULATOR_SOURCES))
EMULATED_SUITES := $(call objects,$(EMULATOR_TEST_SOURCES) tests/unit/support/test-support.cc \
  $(call sources_in,$(addprefix tests/unit/,matrix model train)))

$(EMULATOR_OBJECTS): private FILE_FLAGS := -fno-sanitize=all
$(call objects,$(EMULATOR_TEST_SOURCES)): private FILE_FLAGS := -Itests/unit $(EMULATOR_INCLUDES) -O0

# nvcc fuses multiplications and additions. For Arm, g++ does so unasked.
EMULATED_FLAGS := $(EMULATOR_INCLUDES) -fno-strict-aliasing -Wno-unknown-pragmas \
  $(if $(findstring x86_64,$(shell $(CXX) -dumpmachine 2>/dev/null)),$(shell grep -qw fma /proc/cpuinfo && echo -mfma))
emulated = $(2:src/matrix/cuda/%=$(EMULATOR)/$(1)/%.o)

# The arguments are the flavour, its compiler flags, and the flavour of its host code.
define emulator_rules
$(EMULATOR)/$(1)/%.o: src/matrix/cuda/% $(PCH).gch
	@mkdir -p $$(@D)
	$$(call quiet,EMU,'$$< ($(1))') $$(COMPILE_WITH_PCH) $(EMULATED_FLAGS) $(2) -MMD -MP \
	  -x c++ -c $$< -o $$@

$(EMULATOR)/$(1)/lib/libhearken-cuda.so: $(call emulated,$(1),$(CUDA_KERNEL_SOURCES)) \
    $(call emulated,$(3),$(CUDA_HOST_SOURCES)) $(EMULATOR_OBJECTS) $(LIBRARY)
	@mkdir -p $$(@D)
	$$(call quiet,LINK,$$@) $$(LINK_MODULE) $(2) $$^ -lfmt -Wl,-soname,$$(@F) -o $$@

$(EMULATOR)/$(1)/unit-tests: $(EMULATED_SUITES) $(LIBRARY) $(EMULATOR)/$(1)/lib/libhearken-cuda.so
	$$(call quiet,LINK,$$@) $$(LINK) $(2) $$^ -lgtest $$(LIBS) -Wl,-rpath,'$$$$ORIGIN/lib' -o $$@
endef
$(eval $(call emulator_rules,plain,,plain))
$(eval $(call emulator_rules,asan,$(VARIANT_FLAGS_asan),asan))
$(eval $(call emulator_rules,tsan,$(VARIANT_FLAGS_tsan),plain))

.PHONY: emulator sanitized-emulator-runs emulator-tsan emulator-asan
emulator: $(EMULATOR_TESTS)
sanitized-emulator-runs: emulator-tsan emulator-asan
emulator-tsan emulator-asan: emulator-%: $(EMULATOR)/%/unit-tests
	@$< --gtest_brief=1 &>$<.log || { cat $<.log; exit 1; }
	@echo "emulator with $*: $$(grep -E '^\[ +(PASSED|SKIPPED) +\] [0-9]' $<.log | xargs)"

-include $(wildcard $(EMULATOR)/*/*.d) $(EMULATOR_OBJECTS:.o=.d) $(EMULATED_SUITES:.o=.d)
