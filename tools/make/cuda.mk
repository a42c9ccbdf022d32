# Compiles the CUDA module, which tools load only when they want a GPU.

# Some sites' environments set CUDA to the toolkit's folder.
ifeq ($(origin CUDA)$(filter auto yes no,$(CUDA)),environment)
CUDA := auto
endif
CUDA ?= auto
ifeq ($(filter auto yes no,$(CUDA)),)
$(error CUDA=$(CUDA) is unknown; choose auto, yes or no)
endif
NVCC ?= nvcc
# The C++ compiler that nvcc calls, which must be one that the toolkit knows.
CUDA_CXX ?= $(lastword $(filter-out -%,$(CXX)))
# What the user typed, for remedies to repeat. Sub-makes inherit it.
MAKE_AGAIN ?= $(strip make $(filter-out all,$(MAKECMDGOALS)))
export NVCC CUDA_ARCH MAKE_AGAIN

NVCC_PATH := $(shell command -v '$(NVCC)')
# To name a compiler or an architecture is to ask for CUDA, so a missing nvcc is then an error.
cuda_asked := $(filter yes,$(CUDA))$(filter-out nvcc,$(NVCC))$(strip $(CUDA_ARCH))
WITH_CUDA := $(if $(filter no,$(CUDA)),,$(if $(NVCC_PATH)$(cuda_asked),yes))

# The toolkit's folders, as nvcc itself would use them.
nvcc_folders := $(if $(NVCC_PATH),$(subst ",,$(shell '$(NVCC)' -ccbin $(CUDA_CXX) --dryrun -x cu \
  -c /dev/null 2>&1 | sed -nE 's/^.. (INCLUDES|LIBRARIES)=//p')))
nvcc_folders_for = $(realpath $(patsubst $(1)%,%,$(filter $(1)%,$(nvcc_folders))))
CUDA_INCLUDES := $(addprefix -isystem ,$(filter-out /usr/include,$(call nvcc_folders_for,-I)))
CUDA_LIBRARY_DIRS := $(filter-out %/stubs,$(call nvcc_folders_for,-L))

CUDA_OBJ := $(OBJ)/cuda
CUDA_MODULE := $(dir $(BIN))lib/libhearken-cuda.so
CUDA_KERNEL_SOURCES := $(wildcard src/matrix/cuda/*.cu)
CUDA_HOST_SOURCES := $(wildcard src/matrix/cuda/*.cc)
CUDA_KERNELS := $(CUDA_KERNEL_SOURCES:src/matrix/cuda/%=$(CUDA_OBJ)/%.o)
CUDA_PROBE := $(CUDA_OBJ)/probe.cu.o
CUDA_HOST_OBJECTS := $(call objects,$(CUDA_HOST_SOURCES))

NVCC_COMPILE := $(NVCC) -ccbin $(CUDA_CXX) -std=c++17 -O2 -lineinfo -Isrc -Wno-deprecated-gpu-targets \
  -Xcompiler -fPIC,-Wall,-Wextra $(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS)
# A module has its own copy of what it takes from the library, and keeps it to itself.
LINK_MODULE := $(LINK) -shared -Wl,--exclude-libs,ALL
CUDA_LIBS := $(foreach folder,$(CUDA_LIBRARY_DIRS),-L$(folder) -Xlinker -rpath=$(folder)) \
  -lcublas -lcudart -lfmt

# Ends a recipe's command: if that fails, says how to go on.
or_advise = || { printf '%s\n' "error: $(1)" \
  "  or build for the CPU alone: $$MAKE_AGAIN CUDA=no" >&2; exit 1; }

.PHONY: cuda-module cuda-kernels cuda-config cublas-check
binaries: cuda-module

ifeq ($(WITH_CUDA),)
cuda_elsewhere := $(addprefix NVCC=,$(wildcard /usr/local/cuda/bin/nvcc))
cuda_absent := nvcc is not on the PATH$(if $(cuda_elsewhere), (try $(cuda_elsewhere)))
cuda-module cuda-kernels: cuda-config
cuda-config:
	@echo 'CUDA: building for the CPU only, as $(if $(filter no,$(CUDA)),CUDA=no,$(cuda_absent))'
	@rm -f $(CUDA_MODULE)
else
cuda-module: $(CUDA_MODULE)
cuda-kernels: $(CUDA_KERNELS)
cuda-config:
	@tools/cuda-config.sh $(CUDA_OBJ)
endif

# A wrong list or a broken toolkit stops the build before anything else is compiled.
ifneq ($(filter binaries cuda-module,$(MAKECMDGOALS)),)
$(OBJ)/flags: | $(if $(WITH_CUDA),$(CUDA_PROBE),cuda-config)
$(CUDA_PROBE): | cublas-check
endif
$(filter-out $(CUDA_PROBE),$(CUDA_KERNELS)): | $(CUDA_PROBE)

cublas-check: cuda-config
	@$(CXX) $(CPPFLAGS) $(CUDA_INCLUDES) -E -x c++ - &>/dev/null \
	  <<<$$'#if !__has_include(<cublas_v2.h>)\n#error\n#endif' \
	  $(call or_advise,the toolkit of $(NVCC_PATH) lacks cuBLAS; install its libcublas-dev)

$(CUDA_OBJ)/architectures $(CUDA_OBJ)/manifest.cc: cuda-config ;
$(CUDA_OBJ)/flags: FORCE | cuda-config
	$(call record,$(NVCC_COMPILE) $(realpath $(NVCC_PATH)))
$(OBJ)/cuda-folders: FORCE
	$(call record,$(CUDA_INCLUDES) $(CUDA_LIBS))

$(CUDA_OBJ)/%.cu.o: src/matrix/cuda/%.cu $(CUDA_OBJ)/architectures $(CUDA_OBJ)/flags
	$(call quiet,NVCC,$<) $(NVCC_COMPILE) $$(<$(CUDA_OBJ)/architectures) -MMD -MP -c $< -o $@ \
	  $(call or_advise,nvcc failed; if it refuses $(CUDA_CXX) then add CUDA_CXX=<an older g++>)

$(CUDA_HOST_OBJECTS): $(OBJ)/cuda-folders
$(CUDA_HOST_OBJECTS): private FILE_FLAGS := $(CUDA_INCLUDES)

$(CUDA_MODULE): $(CUDA_KERNELS) $(CUDA_HOST_OBJECTS) $(CUDA_OBJ)/manifest.cc $(LIBRARY)
	@mkdir -p $(@D)
	$(call quiet,LINK,$@) $(LINK_MODULE) -fPIC $^ $(CUDA_LIBS) -Wl,-z,defs -o $@ \
	  $(call or_advise,the CUDA module does not link; add LDFLAGS=-L<the folder of libcublas.so>)

-include $(CUDA_KERNELS:.o=.d) $(CUDA_HOST_OBJECTS:.o=.d)
