# Hearken's build. `make help` lists the targets; config.mk, if present, overrides the variables.
-include config.mk

VERSION := 0.2.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
override SHELL := bash

include tools/make/ccache.mk
include tools/make/compile.mk
include tools/make/cuda.mk
include tools/make/mpi.mk
include tools/make/gpu-tests.mk
include tools/make/gpu-node.mk
include tools/make/emulator.mk
include tools/make/arm.mk
include tools/make/fuzz.mk
include tools/make/install.mk
include tools/make/tasks.mk
