# Compiles through ccache if it is installed. No command names the checkout's folder, so all
# checkouts share what is cached, except objects with debugging information.

# `make CCACHE=` does without. A CXX that names ccache needs no second one.
ifeq ($(origin CCACHE),undefined)
CCACHE := $(if $(findstring ccache,$(CXX)),,$(shell command -v ccache))
endif

# ccache takes a precompiled header only with the first two. They hide nothing, since the header's
# checksum covers its macros and no source uses __DATE__ or __TIME__.
export CCACHE_SLOPPINESS := pch_defines,time_macros,locale
# g++ never writes the same precompiled header twice, so ccache reads NAME.gch.sum in its place.
export CCACHE_PCH_EXTSUM := true

# $(call write_pch_checksum,COMPILE,HEADER): of all the text that goes into the precompiled header $@.
write_pch_checksum = set -o pipefail; $(1) -x c++-header -E -dD -fno-working-directory $(2) | sha256sum >$@.sum
