# What gpu-check and gpu-bench build: only the networks and the modules below them, so that a GPU
# node needs no more than tools/gpu/pack.sh gathers.

GPU_BUILD := build/gpu
GPU_MODULES := base matrix io table audio feat text scoring model train commands/front
GPU_TOOLS := hearken hearken-doctor net-check-device net-initialize net-output-extract net-train \
  train-ctc-parallel
GPU_LIBS := $(filter-out -lfst% -licu%,$(LIBS))
GPU_VARIABLES := CUDA=yes OBJ=$(GPU_BUILD) BIN=$(GPU_BUILD)/bin UNIT_MODULES='matrix model train' \
  LIB_SOURCES='$(filter $(foreach module,$(GPU_MODULES),src/$(module)/%),$(LIB_SOURCES))' \
  TOOL_SOURCES='$(wildcard $(GPU_TOOLS:%=src/bin/*/%.cc))' LIBS='$(GPU_LIBS)'
on_gpu_node := CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' tools/gpu/with-pack.sh
