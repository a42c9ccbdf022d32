# Compiles the CUDA module, which tools load only when they want a GPU.

CUDA ?= auto
NVCC ?= nvcc
# The C++ compiler that nvcc calls, which must be one that the toolkit knows.
CUDA_CXX ?= $(lastword $(filter-out -%,$(CXX)))
export NVCC CUDA_ARCH
ifeq ($(filter auto yes no,$(CUDA)),)
$(error CUDA=$(CUDA) is unknown; choose auto, yes or no)
endif

NVCC_PATH := $(shell command -v '$(NVCC)')
# To name a compiler or an architecture is to ask for CUDA, so a missing nvcc is then an error.
cuda_asked := $(filter yes,$(CUDA))$(filter-out nvcc,$(NVCC))$(strip $(CUDA_ARCH))
WITH_CUDA := $(if $(filter no,$(CUDA)),,$(if $(NVCC_PATH)$(cuda_asked),yes))

# The toolkit's folders, as nvcc itself would use them.
nvcc_folders := $(if $(NVCC_PATH),$(subst ",,$(shell '$(NVCC)' --dryrun -x cu -c /dev/null 2>&1 | \
  sed -nE 's/^.. (INCLUDES|LIBRARIES)=//p')))
nvcc_folders_for = $(realpath $(patsubst $(1)%,%,$(filter $(1)%,$(nvcc_folders))))
CUDA_INCLUDES := $(addprefix -isystem ,$(filter-out /usr/include,$(call nvcc_folders_for,-I)))
CUDA_LIBRARY_DIRS := $(filter-out %/stubs,$(call nvcc_folders_for,-L))

CUDA_OBJ := $(OBJ)/cuda
CUDA_MODULE := $(dir $(BIN))lib/libhearken-cuda.so
CUDA_KERNEL_SOURCES := $(wildcard src/matrix/cuda/*.cu)
CUDA_HOST_SOURCES := $(wildcard src/matrix/cuda/*.cc)
CUDA_KERNELS := $(CUDA_KERNEL_SOURCES:src/matrix/cuda/%=$(CUDA_OBJ)/%.o)
CUDA_HOST_OBJECTS := $(call objects,$(CUDA_HOST_SOURCES))

NVCC_COMPILE := $(NVCC) -ccbin $(CUDA_CXX) -std=c++17 -O2 -lineinfo -Isrc -Wno-deprecated-gpu-targets \
  -Xcompiler -fPIC,-Wall,-Wextra $(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS)
# A module has its own copy of what it takes from the library, and keeps it to itself.
LINK_MODULE := $(LINK) -shared -Wl,--exclude-libs,ALL
CUDA_LIBS := $(foreach folder,$(CUDA_LIBRARY_DIRS),-L$(folder) -Xlinker -rpath=$(folder)) \
  -lcublas -lcudart -lfmt

.PHONY: cuda-module cuda-kernels cuda-config cublas-check
# A wrong list stops the build before anything is compiled.
ifneq ($(filter binaries cuda-module,$(MAKECMDGOALS)),)
$(OBJ)/flags: | cuda-config $(if $(WITH_CUDA),cublas-check)
endif

ifeq ($(WITH_CUDA),)
cuda-module cuda-kernels: cuda-config
cuda-config:
	@echo 'CUDA: none, as $(if $(filter no,$(CUDA)),CUDA=no,nvcc is not on the PATH); building for the CPU only'
	@rm -f $(CUDA_MODULE)
else
cuda-module: $(CUDA_MODULE)
cuda-kernels: $(CUDA_KERNELS)
cuda-config:
	@tools/cuda-config.sh $(CUDA_OBJ)
endif

cublas-check: cuda-config
	@$(CXX) $(CPPFLAGS) $(CUDA_INCLUDES) -E -x c++ - &>/dev/null \
	  <<<$$'#if !__has_include(<cublas_v2.h>)\n#error\n#endif' || { \
	  echo 'error: the toolkit of $(NVCC_PATH) lacks cuBLAS; install its libcublas-dev, or build for' \
	    'the CPU alone with make CUDA=no' >&2; exit 1; }

$(CUDA_OBJ)/architectures $(CUDA_OBJ)/manifest.cc: cuda-config ;
$(CUDA_OBJ)/flags: FORCE | cuda-config
	$(call record,$(NVCC_COMPILE) $(realpath $(NVCC_PATH)) $(CUDA_INCLUDES) $(CUDA_LIBS))

$(CUDA_OBJ)/%.cu.o: src/matrix/cuda/%.cu $(CUDA_OBJ)/architectures $(CUDA_OBJ)/flags
	$(call quiet,NVCC,$<) $(NVCC_COMPILE) $$(<$(CUDA_OBJ)/architectures) -MMD -MP -c $< -o $@

$(CUDA_HOST_OBJECTS): $(CUDA_OBJ)/flags
$(CUDA_HOST_OBJECTS): private FILE_FLAGS := $(CUDA_INCLUDES)

$(CUDA_MODULE): $(CUDA_KERNELS) $(CUDA_HOST_OBJECTS) $(CUDA_OBJ)/manifest.cc $(LIBRARY)
	@mkdir -p $(@D)
	$(call quiet,LINK,$@) $(LINK_MODULE) -fPIC $^ $(CUDA_LIBS) -Wl,-z,defs -o $@

-include $(CUDA_KERNELS:.o=.d) $(CUDA_HOST_OBJECTS:.o=.d)
