# Open MPI on this machine alone: shared memory between ranks, and loopback to mpirun.

# For setup. Sets MPIRUN, to which "-n RANKS COMMAND..." is added.
require_mpi() {
  [[ -f ${HEARKEN_BIN:-$ROOT/build/bin}/../lib/libhearken-mpi.so && -n $(command -v mpirun) ]] ||
    skip_without "a build with Open MPI"
  export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader \
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_vader_single_copy_mechanism=none \
    OMPI_MCA_btl_vader_backing_directory=$BATS_TEST_TMPDIR
  # On a busy machine, each yield would cost a whole time slice.
  export OMPI_MCA_mpi_yield_when_idle=0
  # Open MPI does not free all that it allocates.
  export ASAN_OPTIONS=detect_leaks=0
  export TMPDIR=$BATS_TEST_TMPDIR
  # shellcheck disable=SC2034
  MPIRUN=(mpirun --allow-run-as-root --oversubscribe --bind-to none --stdin none)
}

# pid_of_rank MPIRUN-PID RANK
pid_of_rank() {
  local child
  # shellcheck disable=SC2013 # They are words.
  for child in $(cat "/proc/$1"/task/*/children); do
    if grep -qzx "OMPI_COMM_WORLD_RANK=$2" "/proc/$child/environ"; then echo "$child" && return; fi
  done
  return 1
}
