# Compiles the library, the tools and the test programs.

CXXFLAGS ?= -O2 -fvect-cost-model=dynamic
# Each variant keeps its own objects, and all but the default their own binaries.
VARIANT ?= release
OBJ := build/$(VARIANT)
BIN := $(if $(filter release,$(VARIANT)),build/bin,$(OBJ)/bin)

VARIANT_FLAGS_release :=
VARIANT_FLAGS_debug := -Og -g
VARIANT_FLAGS_asan := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
VARIANT_FLAGS_tsan := -O1 -g1 -fsanitize=thread
ifeq ($(origin VARIANT_FLAGS_$(VARIANT)),undefined)
$(error VARIANT=$(VARIANT) is unknown; choose release, debug, asan or tsan)
endif

SOURCE_FLAGS := -std=c++20 -Isrc $(CPPFLAGS) -Wall -Wextra $(if $(WERROR),-Werror)
COMPILE := $(CXX) $(SOURCE_FLAGS) -fPIC -fno-semantic-interposition -fno-math-errno -pthread \
  $(CXXFLAGS) $(VARIANT_FLAGS_$(VARIANT))
LINK := $(CXX) -pthread $(VARIANT_FLAGS_$(VARIANT)) $(LDFLAGS)
# With a static archive and --as-needed, a tool loads only the libraries that it calls. That is never
# libsndfile or soxr (src/audio/libraries.h), but gpu-pack gathers what this names. FFmpeg and
# OpenBLAS are loaded in the same way, and are too large to gather.
LIBS := -Wl,--as-needed -lfstscript -lfst -lsndfile -lsoxr \
  -lsentencepiece_train -lsentencepiece -licui18n -licuuc -lfmt -lz -ldl $(LDLIBS)

# $(call sources_in,FOLDERS)
sources_in = $(sort $(wildcard $(foreach folder,$(1),$(folder)/*.cc $(folder)/*/*.cc $(folder)/*/*/*.cc)))
LIB_SOURCES := $(filter-out src/bin/% src/matrix/cuda/% src/train/parallel/mpi/%,$(call sources_in,src/*))
TOOL_SOURCES := $(wildcard src/bin/*/*.cc)
BENCH_SOURCES := $(wildcard tools/bench/*.cc)
# UNIT_MODULES="io feat" builds only those modules' tests.
UNIT_MODULES ?= *
UNIT_SOURCES := $(call sources_in,$(addprefix tests/unit/,support $(UNIT_MODULES)))

objects = $(1:%.cc=$(OBJ)/%.o)
LIBRARY := $(OBJ)/libhearken.a
TOOLS := $(addprefix $(BIN)/,$(basename $(notdir $(TOOL_SOURCES))))
BENCH_TOOLS := $(addprefix $(OBJ)/bench/,$(basename $(notdir $(BENCH_SOURCES))))
UNIT_TESTS := $(OBJ)/unit-tests
PCH := $(OBJ)/precompiled.h

quiet = $(if $(V),,@printf '  %-4s %s\n' $(1) $(2);)
# Rewrites $@ only when the text differs, so that what depends on it rebuilds only then.
record = @mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
  [[ -f $@ && $$(<$@) == "$$text" ]] || printf '%s\n' "$$text" >$@

.PHONY: binaries unit-tests bench-tools FORCE
binaries: $(TOOLS)
unit-tests: $(UNIT_TESTS)
bench-tools: $(BENCH_TOOLS)

$(OBJ)/flags: FORCE
	$(call record,$(COMPILE) $(LINK) $(LIBS))
$(OBJ)/members: FORCE
	$(call record,$(LIB_SOURCES))
$(OBJ)/unit-members: FORCE
	$(call record,$(UNIT_SOURCES))

COMPILE_WITH_PCH := $(CCACHE) $(COMPILE) -fpch-preprocess -include $(PCH)
$(PCH).gch: tools/make/precompiled.h $(OBJ)/flags
	@cp $< $(PCH)
	@$(call write_pch_checksum,$(COMPILE),$(PCH))
	$(call quiet,PCH,$<) $(COMPILE) -x c++-header $(PCH) -o $@

# Highway includes a kernel's file from a system header, so -MMD would miss its -inl.h files.
KERNEL_SOURCES := $(shell grep -l hwy/foreach_target.h $(LIB_SOURCES) /dev/null)
DEPENDENCY_FLAGS := -MMD -MP
$(call objects,$(KERNEL_SOURCES)): private DEPENDENCY_FLAGS := -MD -MP

$(OBJ)/%.o: %.cc $(PCH).gch
	@mkdir -p $(@D)
	$(call quiet,CXX,$<) $(COMPILE_WITH_PCH) $(FILE_FLAGS) $(DEPENDENCY_FLAGS) -c $< -o $@
$(OBJ)/tests/%.o: private FILE_FLAGS := -Itests/unit -O0
# Boost.Asio has memory fences, of which g++ warns that ThreadSanitizer does not see them.
$(OBJ)/src/server/transport/%.o: private FILE_FLAGS := $(if $(filter tsan,$(VARIANT)),-Wno-tsan)
$(OBJ)/src/api/%.o: private FILE_FLAGS := -Iinclude
$(OBJ)/tests/unit/api/%.o: private FILE_FLAGS := -Iinclude -Itests/unit -O0

# Tools and their modules must agree on all that these headers declare.
INTERFACE := $(sort $(wildcard src/matrix/*.h)) src/matrix/probe/module.h src/train/parallel/mpi/transport.h \
  src/base/error.h src/base/ragged.h
$(OBJ)/build-info.cc: FORCE
	$(call record,namespace hearken { \
	  const char* BuildVersion() { return "$(VERSION)+$(shell cat $(INTERFACE) | sha1sum | cut -c -8)"; } \
	  const char* BuildVariant() { return "$(VARIANT)"; } \
	  const char* BuiltTools() { return "$(sort $(TOOL_SOURCES:src/bin/%.cc=%))"; } })
$(OBJ)/build-info.o: $(OBJ)/build-info.cc $(OBJ)/flags
	$(call quiet,CXX,$<) $(COMPILE) -c $< -o $@

$(LIBRARY): $(call objects,$(LIB_SOURCES)) $(OBJ)/build-info.o $(OBJ)/members
	@rm -f $@
	$(call quiet,AR,$@) $(AR) qcs $@ $(filter %.o,$^)

define link_rule
$(1)/$(basename $(notdir $(2))): $(call objects,$(2)) $(LIBRARY)
	@mkdir -p $$(@D)
	$$(call quiet,LINK,$$@) $$(LINK) $$^ $$(LIBS) -o $$@
endef
$(foreach source,$(TOOL_SOURCES),$(eval $(call link_rule,$(BIN),$(source))))
$(foreach source,$(BENCH_SOURCES),$(eval $(call link_rule,$(OBJ)/bench,$(source))))

$(UNIT_TESTS): $(call objects,$(UNIT_SOURCES)) $(LIBRARY) $(OBJ)/unit-members
	$(call quiet,LINK,$@) $(LINK) $(filter %.o %.a,$^) -lgtest_main -lgtest $(LIBS) -o $@

-include $(patsubst %.cc,$(OBJ)/%.d,$(LIB_SOURCES) $(TOOL_SOURCES) $(BENCH_SOURCES) $(UNIT_SOURCES))
