# Links the shared library, and tells the scripts of tools/install what was built.

PREFIX ?= /usr/local
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
export DEBFULLNAME DEBEMAIL

# The number changes only with a release that breaks programs linked against earlier ones.
SHARED_LIBRARY := $(dir $(BIN))lib/libhearken.so.1
API_OBJECTS := $(call objects,$(wildcard src/api/*.cc))

.PHONY: shared-library cpu-binaries
shared-library: $(SHARED_LIBRARY)
cpu-binaries: $(TOOLS) mpi-module

# nodelete, since threads of the host may still hold our thread-local data after a dlclose.
$(SHARED_LIBRARY): $(API_OBJECTS) $(LIBRARY) src/api/exports.map
	@mkdir -p $(@D)
	$(call quiet,LINK,$@) $(LINK) -shared $(filter %.o %.a,$^) $(LIBS) -o $@ \
	  -Wl,-soname,$(@F),--version-script,$(filter %.map,$^),-z,defs,-z,nodelete

# sudo takes nvcc off the PATH, which must not cost an installation the module that `make` built.
keeps_module := $(if $(WITH_CUDA)$(filter no,$(CUDA)),,$(wildcard $(CUDA_MODULE)))
INSTALLED_GOALS := $(if $(keeps_module),cpu-binaries,binaries) shared-library
PRODUCTS := $(VERSION) $(TOOLS) $(SHARED_LIBRARY) $(if $(WITH_CUDA),$(CUDA_MODULE),$(keeps_module)) \
  $(if $(WITH_MPI),$(MPI_MODULE))
PACKAGE = $(dir $(BIN))hearken_$(VERSION)_$(shell dpkg --print-architecture 2>/dev/null).deb
