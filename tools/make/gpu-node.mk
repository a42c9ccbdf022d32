# What gpu-check and gpu-bench build: all but the server, live audio and the library, so that a GPU
# node needs no more than tools/gpu/pack.sh gathers.

GPU_BUILD := build/gpu
GPU_MODULES := $(filter-out api bin live server,$(notdir $(wildcard src/*)))
GPU_SOURCES := $(filter-out src/commands/listen-% src/commands/serve-%,\
  $(filter $(GPU_MODULES:%=src/%/%),$(LIB_SOURCES)))
GPU_TOOLS := compute-wer encoder-forward gpu-self-check hearken hearken-doctor hearken-train \
  hearken-transcribe model-topo net-check-device net-initialize net-output-extract net-train \
  train-ctc-parallel
GPU_LIBS := $(filter-out -lfstscript,$(LIBS))
GPU_VARIABLES := CUDA=yes MPI=no OBJ=$(GPU_BUILD) BIN=$(GPU_BUILD)/bin UNIT_MODULES='matrix model train' \
  LIB_SOURCES='$(GPU_SOURCES)' TOOL_SOURCES='$(wildcard $(GPU_TOOLS:%=src/bin/*/%.cc))' LIBS='$(GPU_LIBS)'
on_gpu_node := CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' tools/gpu/with-pack.sh

.PHONY: gpu-build kernel-check
# The scripts of tools/gpu call this, so that the build is one of their stages.
gpu-build:
	@$(MAKE) $(parallel) $(GPU_VARIABLES) $(GPU_GOALS)

kernel-check:
	@$(if $(WITH_CUDA),tools/gpu/check-kernels.sh $(NVCC_COMPILE),echo 'CUDA: no nvcc, so ptxas is not read')
