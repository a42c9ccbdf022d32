# Compiles the MPI module, which the trainers load only when a launcher has started several ranks.

# Some sites' environments set MPI to the library's folder.
ifeq ($(origin MPI)$(filter auto yes no,$(MPI)),environment)
MPI := auto
endif
MPI ?= auto
ifeq ($(filter auto yes no,$(MPI)),)
$(error MPI=$(MPI) is unknown; choose auto, yes or no)
endif
# Open MPI's wrapper, which is only asked for its flags. The one for C leaves out the C++ bindings.
MPICC ?= mpicc

ask_mpicc = $(if $(filter no,$(MPI)),,$(shell '$(MPICC)' --showme:$(1) 2>/dev/null))
# Debian has the wrapper without the header.
MPI_FOLDERS := $(call ask_mpicc,incdirs)
WITH_MPI := $(if $(wildcard $(MPI_FOLDERS:%=%/mpi.h)),yes)
MPI_FLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(MPI_FOLDERS))) -DOMPI_SKIP_MPICXX
MPI_LIBS := $(if $(WITH_MPI),$(call ask_mpicc,link))

MPI_MODULE := $(dir $(BIN))lib/libhearken-mpi.so
MPI_OBJECTS := $(call objects,$(wildcard src/train/parallel/mpi/*.cc))

.PHONY: mpi-module
binaries: mpi-module

ifneq ($(WITH_MPI),)
mpi-module: $(MPI_MODULE)
else ifeq ($(filter yes,$(MPI))$(filter-out mpicc,$(MPICC)),)
mpi-module:
	@echo 'MPI: building for one rank only, as $(if $(filter no,$(MPI)),MPI=no,Open MPI was not found)'
	@rm -f $(MPI_MODULE)
else
mpi-module:
	@echo "error: $(MPICC) does not lead to Open MPI's mpi.h; install libopenmpi-dev," \
	  "name its wrapper with MPICC=, or build with MPI=no" >&2; exit 1
endif

$(OBJ)/mpi-flags: FORCE
	$(call record,$(MPI_FLAGS) $(MPI_LIBS))
$(MPI_OBJECTS): $(OBJ)/mpi-flags
$(MPI_OBJECTS): private FILE_FLAGS := $(MPI_FLAGS)

$(MPI_MODULE): $(MPI_OBJECTS) $(OBJ)/build-info.o
	@mkdir -p $(@D)
	$(call quiet,LINK,$@) $(LINK_MODULE) $^ $(MPI_LIBS) -o $@

-include $(MPI_OBJECTS:.o=.d)
