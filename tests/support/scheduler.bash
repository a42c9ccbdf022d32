# A real scheduler on one node, for the tests of one file. Its daemons live in namespaces of their
# own, with no network but loopback, and die with the file's run. Its clients are on the PATH.
# HEARKEN_SCHEDULERS is where Debian's packages are unpacked; see tools/schedulers.sh.

SCHEDULERS=${HEARKEN_SCHEDULERS:-}
SCHEDULER_LIBRARIES=$SCHEDULERS/usr/lib/$(uname -m)-linux-gnu

# await COMMAND...: tries it until it succeeds. The limit only keeps a broken test from hanging.
await() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
    sleep 0.2
  done
}

# can_start_scheduler NAME PROGRAM: if not, require_scheduler will say why.
can_start_scheduler() {
  export CLUSTER=$BATS_FILE_TMPDIR/cluster SCHEDULER_LACKS=''
  if [[ ! -x $SCHEDULERS/$2 ]]; then
    SCHEDULER_LACKS="$1 (tools/schedulers.sh)"
  elif [[ $EUID != 0 ]] || ! command -v ip >/dev/null ||
    ! unshare --net --uts --pid --fork --mount-proc true; then
    SCHEDULER_LACKS="root, iproute2 and namespaces, to start $1"
  fi
  [[ -z $SCHEDULER_LACKS ]] && mkdir -p "$CLUSTER/bin"
}

require_scheduler() { [[ -z $SCHEDULER_LACKS ]] || skip_without "$SCHEDULER_LACKS"; }

# start_node FUNCTION: calls it, to start the daemons, in the new namespaces.
start_node() {
  export -f "${1?}"
  # The resolver finds nothing unless there is some address besides 127.0.0.1.
  setpriv --pdeathsig KILL unshare --net --uts --pid --fork --kill-child --mount-proc bash -ec "
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo
    echo localhost >/proc/sys/kernel/hostname
    $1
    touch \"\$CLUSTER/started\"
    sleep infinity & wait" >"$CLUSTER/node.log" 2>&1 3>&- &
  export NODE=$!
  await node_has_settled
  [[ -f $CLUSTER/started ]] || { cat "$CLUSTER/node.log" >&2 && return 1; }
  export PATH=$CLUSTER/bin:$PATH
}

node_has_settled() { [[ -f $CLUSTER/started ]] || ! kill -0 "$NODE" 2>/dev/null; }

stop_node() {
  [[ -n ${NODE:-} ]] || return 0
  kill -KILL "$NODE" 2>/dev/null || true
  wait "$NODE" 2>/dev/null || true
}

on_node() { nsenter --net="/proc/$NODE/ns/net" --uts="/proc/$NODE/ns/uts" "$@"; }

# add_clients DIRECTORY LIBRARY-PATH NAME...: puts them on the PATH, for tests and for jobs.
add_clients() {
  local name
  for name in "${@:3}"; do
    cat >"$CLUSTER/bin/$name" <<END
#!/usr/bin/env bash
enter=(nsenter --net=/proc/$NODE/ns/net --uts=/proc/$NODE/ns/uts)
if [[ \$(readlink /proc/self/ns/net) == '$(readlink "/proc/$NODE/ns/net")' ]]; then enter=(); fi
LD_LIBRARY_PATH=${2@Q} exec "\${enter[@]}" ${1@Q}/$name "\$@"
END
    chmod +x "$CLUSTER/bin/$name"
  done
}

start_slurm() {
  can_start_scheduler Slurm usr/sbin/slurmctld-wlm || return 0
  local name libraries=$SCHEDULER_LIBRARIES:$SCHEDULER_LIBRARIES/slurm-wlm
  export SLURM_CONF=$CLUSTER/slurm.conf
  # The node claims more than the machine may have, and a GPU that is only a name.
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
PluginDir=$SCHEDULER_LIBRARIES/slurm-wlm
PlugStackConfig=$CLUSTER/plugstack.conf
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/slurmd.pid
SlurmdParameters=config_overrides
MailProg=/bin/true
MessageTimeout=60
KillWait=120
MinJobAge=3600
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=4000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES PriorityTier=1
PartitionName=urgent Nodes=localhost PriorityTier=2 PreemptMode=OFF
END
  echo 'Name=gpu File=/dev/null' >"$CLUSTER/gres.conf"
  mkdir "$CLUSTER"/{state,spool}
  # The daemons tell what they are by their names, which Debian changes.
  for name in slurmctld slurmd slurmstepd; do ln -s "$SCHEDULERS/usr/sbin/$name-wlm" "$CLUSTER/$name"; done
  LIBRARIES=$libraries start_node start_slurm_daemons
  add_clients "$SCHEDULERS/usr/bin" "$libraries" sbatch scancel scontrol sinfo squeue srun
  await slurm_is_idle || { cat "$CLUSTER/node.log" >&2 && return 1; }
}

# shellcheck disable=SC2153 # start_slurm sets it.
start_slurm_daemons() {
  export LD_LIBRARY_PATH=$LIBRARIES
  "$CLUSTER/slurmctld" -D &
  "$CLUSTER/slurmd" -D -d "$CLUSTER/slurmstepd" &
}

slurm_is_idle() { [[ $(sinfo --noheader --partition=main --format=%T) == idle ]]; }

start_grid_engine() {
  can_start_scheduler 'Grid Engine' usr/lib/gridengine/sge_qmaster || return 0
  local programs=$SCHEDULERS/usr/lib/gridengine shared=$SCHEDULERS/usr/share/gridengine arch name
  local libraries=$programs:$SCHEDULER_LIBRARIES common=$CLUSTER/root/default/common
  export SGE_ROOT=$CLUSTER/root SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
  arch=$("$shared/util/arch")
  mkdir -p "$common" "$SGE_ROOT"/{bin,lib,utilbin} "$CLUSTER"/spool/{qmaster/job_scripts,execd}
  for name in bin lib utilbin; do ln -s "$programs" "$SGE_ROOT/$name/$arch"; done
  ln -s "$shared/util" "$SGE_ROOT"
  echo localhost >"$common/act_qmaster"
  printf '%s\n' 'admin_user none' 'default_domain none' 'ignore_fqdn true' 'spooling_method classic' \
    'spooling_lib libspoolc' "spooling_params $common;$CLUSTER/spool/qmaster" \
    "binary_path $SGE_ROOT/bin" "qmaster_spool_dir $CLUSTER/spool/qmaster" 'security_mode none' \
    'listener_threads 2' 'worker_threads 2' 'scheduler_threads 1' >"$common/bootstrap"
  with_settings execd_spool_dir="$CLUSTER/spool/execd" mailer=/bin/true min_uid=0 min_gid=0 \
    login_shells=none load_report_time=00:00:02 <"$shared/default-configuration" >"$CLUSTER/global"
  SCHEDULERS=$SCHEDULERS PROGRAMS=$programs SHARED=$shared start_node start_grid_engine_daemons
  add_clients "$programs" "$libraries" qconf qdel qmod qstat qsub
  configure_grid_engine || { cat "$CLUSTER"/{node.log,spool/qmaster/messages} >&2 && return 1; }
}

# shellcheck disable=SC2153 # start_grid_engine sets them.
start_grid_engine_daemons() {
  export SGE_ND=1 LD_LIBRARY_PATH=/usr/lib/gridengine
  # Debian's build has its own paths compiled in. Only the node sees this mount.
  if [[ -n $SCHEDULERS ]]; then mount -t overlay -o "ro,lowerdir=$SCHEDULERS/usr:/usr" overlay /usr; fi
  "$PROGRAMS/spoolinit" classic libspoolc "$SGE_ROOT/default/common;$CLUSTER/spool/qmaster" init
  "$PROGRAMS/spooldefaults.bin" configuration "$CLUSTER/global"
  "$PROGRAMS/spooldefaults.bin" complexes "$SHARED/util/resources/centry"
  "$PROGRAMS/spooldefaults.bin" usersets "$SHARED/util/resources/usersets"
  "$PROGRAMS/spooldefaults.bin" managers root
  "$PROGRAMS/sge_qmaster" &
  (
    until [[ -f $CLUSTER/configured ]]; do sleep 0.2; done
    exec "$PROGRAMS/sge_execd"
  ) &
}

# with_settings NAME=VALUE...: copies lines of "name value", with those changed.
with_settings() {
  local setting script=()
  for setting; do script+=(-e "s|^${setting%%=*}[[:space:]].*|${setting%%=*} ${setting#*=}|"); done
  sed "${script[@]}"
}

# The queue all.q has eight slots, the parallel environment smp, and a GPU that is only a name.
configure_grid_engine() (
  set -e
  cd "$CLUSTER"
  await qconf -sh
  qconf -as localhost
  { qconf -sc && echo 'gpu gpu INT <= YES JOB 0 0'; } >complexes
  qconf -Mc complexes
  qconf -ssconf | with_settings schedule_interval=0:0:1 flush_submit_sec=1 flush_finish_sec=1 \
    job_load_adjustments=NONE >scheduler
  qconf -Msconf scheduler
  with_settings slots=8 <"$SGE_ROOT/util/resources/pe/smp" >smp
  qconf -Ap smp
  qconf -sq | with_settings qname=all.q hostlist=localhost slots=8 pe_list=smp \
    load_thresholds=NONE complex_values=gpu=1 rerun=TRUE >queue
  qconf -Aq queue
  touch configured
) >>"$CLUSTER/node.log" 2>&1
