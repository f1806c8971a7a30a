#!/usr/bin/env bash
# Runs a command beside a real Slurm of one node. The two have a network, processes and mounts of their own,
# so they reach nothing else and leave nothing behind.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    [ "$(id -u)" = 0 ] || { echo "error: the private Slurm needs root." >&2; exit 1; }
    if ! hash slurmctld slurmd sbatch munged ip 2>/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
            slurmctld slurmd slurm-client munge iproute2
    fi
    state=$(mktemp -d)
    trap 'rm -rf "$state"' EXIT
    unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" --inside "$state" "$@"
    exit
fi

state=$2
shift 2
hostname localhost
ip link set lo up
ip addr add 127.0.0.2/8 dev lo  # Names resolve only once there is an address besides 127.0.0.1.
chmod 755 "$state"
mkdir "$state/controller" "$state/node"
(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")

export SLURM_CONF=$state/slurm.conf REARING_TEST_SLURM=1
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
ReturnToService=2
MaxArraySize=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=other Nodes=localhost State=UP
PartitionName=closed Nodes=localhost State=DOWN
CONF

await() {
    for _ in $(seq 600); do "$@" 2>/dev/null && return; sleep 0.1; done
    tail -n 20 "$state"/*.log >&2
    echo "error: the private Slurm did not start." >&2
    exit 1
}
idle() { [ "$(sinfo --noheader --partition main --format %T)" = idle ]; }

munged --foreground --force --socket "$state/munge.socket" --key-file "$state/munge.key" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" &>"$state/munge.log" &
await test -S "$state/munge.socket"
slurmctld -D &>"$state/controller.log" &
slurmd -D &>"$state/node.log" &
await idle
"$@"
