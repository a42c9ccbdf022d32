# Cross-compiles for aarch64 into build/arm, against the libraries that tools/arm-sysroot.sh unpacks.

ARM_SYSROOT ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hearken/arm64
ARM_CXX ?= aarch64-linux-gnu-g++
# The modules whose tests run. The library holds only these, and those that the op tests call.
ARM_MODULES ?= matrix
ARM_BUILD := build/arm
ARM_SOURCES := $(filter $(foreach module,base matrix io table model/lstm $(ARM_MODULES),src/$(module)/%),$(LIB_SOURCES))
ARM_VARIABLES := CXX='$(ARM_CXX) --sysroot=$(ARM_SYSROOT)' AR=aarch64-linux-gnu-ar CPPFLAGS= LDLIBS= \
  LDFLAGS=-Wl,-rpath-link,$(ARM_SYSROOT)/usr/lib/aarch64-linux-gnu:$(ARM_SYSROOT)/lib/aarch64-linux-gnu \
  VARIANT=release CUDA=no OBJ=$(ARM_BUILD) BIN=$(ARM_BUILD)/bin

# Code generation is most of a build's time, and is not needed to find what does not compile.
PARSED := $(patsubst %.cc,$(OBJ)/%.parsed,$(LIB_SOURCES) $(TOOL_SOURCES) $(BENCH_SOURCES))
.PHONY: parse-sources
parse-sources: $(PARSED)
$(OBJ)/%.parsed: %.cc $(PCH).gch
	@mkdir -p $(@D)
	$(call quiet,SCAN,$<) $(COMPILE) -include $(PCH) -Iinclude -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@touch $@

-include $(wildcard $(PARSED:=.d))
