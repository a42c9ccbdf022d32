# Builds what the tests of the CUDA module need, with a stand-in for the GPU or with a real one.

GPU_TESTS := $(OBJ)/gpu-tests
export HEARKEN_GPU_TESTS := $(abspath $(GPU_TESTS))
GPU_TEST_OBJECTS := $(call objects,tests/cuda-stand-in/runtime.cc tests/gpu/hold-memory.cc)

comma := ,
# $(call module_for,NAME,LIST,VARIABLES): builds $(GPU_TESTS)/NAME/module.so for other architectures.
module_for = $(MAKE) --no-print-directory cuda-module CUDA_OBJ=$(GPU_TESTS)/$(1) \
  CUDA_MODULE=$(GPU_TESTS)/$(1)/module.so CUDA_ARCH='$(2)' $(3)

.PHONY: stand-in stand-in-80 stand-in-75-80 card-modules card-ptx card-80 card-90
ifeq ($(WITH_CUDA),)
stand-in:
	@rm -rf $(GPU_TESTS)
else
stand-in: $(GPU_TESTS)/stand-in/libcuda.so.1 stand-in-80 stand-in-75-80
endif

$(GPU_TEST_OBJECTS): $(OBJ)/cuda-folders
$(GPU_TEST_OBJECTS): private FILE_FLAGS := $(CUDA_INCLUDES) -O0

$(GPU_TESTS)/stand-in/libcuda.so.1: $(CUDA_MODULE) $(OBJ)/tests/cuda-stand-in/runtime.o
	$(call quiet,LINK,$(@D)) tests/cuda-stand-in/link.sh $^ $(@D) $(LINK)

# The stand-in runs only the probe, so the other kernels need not be compiled again.
stand-in-80 stand-in-75-80: stand-in-%: $(CUDA_MODULE)
	+@$(call module_for,$*,$(subst -, ,$*),\
	  CUDA_KERNELS='$(GPU_TESTS)/$*/probe.cu.o $(filter-out $(CUDA_PROBE),$(CUDA_KERNELS))') >/dev/null

card-modules: card-ptx card-80 card-90

$(GPU_TESTS)/hold-memory: $(OBJ)/tests/gpu/hold-memory.o
	@mkdir -p $(@D)
	$(call quiet,LINK,$@) $(LINK) $^ -Wl,--as-needed $(CUDA_LIBS) -o $@

card-ptx: $(CUDA_MODULE)
	+@$(call module_for,ptx,$(shell '$(NVCC)' --list-gpu-arch | sort -V | head -n 1))

# Without PTX, so that any card is wrong for at least one of the two.
card-80 card-90: card-%: $(CUDA_MODULE)
	+@$(call module_for,only-$*,-gencode arch=compute_$*$(comma)code=sm_$*)

-include $(GPU_TEST_OBJECTS:.o=.d)
