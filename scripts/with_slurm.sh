#!/usr/bin/env bash
# Runs a command beside a real Slurm of one node, on loopback. Where the system allows it, the two have a
# network and processes of their own, so they reach nothing else and can leave nothing behind.
set -euo pipefail

install() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}
apart=(unshare --net --uts --pid --fork --kill-child --mount-proc)

if [ "${1:-}" = --apart ]; then
    shift
    hostname localhost
    ip link set lo up
    ip addr add 127.0.0.2/8 dev lo  # Names resolve only once there is an address besides 127.0.0.1.
else
    [ "$(id -u)" = 0 ] || { echo "error: the private Slurm needs root." >&2; exit 1; }
    hash slurmctld slurmd sbatch munged ip 2>/dev/null || install slurmctld slurmd slurm-client munge iproute2
    if "${apart[@]}" ip link set lo up 2>/dev/null; then
        exec "${apart[@]}" bash "$0" --apart "$@"
    fi
    # Slurm listens at the address of the host's name, so its processes are told that this is localhost.
    dpkg -s libnss-wrapper &>/dev/null || install libnss-wrapper
    export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTNAME=localhost NSS_WRAPPER_HOSTS=/etc/hosts
fi

state=$(mktemp -d)
daemons=()
stop() {
    if [ "${#daemons[@]}" = 3 ] && timeout 5 scancel --me; then
        for _ in $(seq 60); do [ -n "$(squeue --noheader)" ] && sleep 1 || break; done
    fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT
# Two free ports.
read -r controller_port node_port < <(python3 -c '
import socket
print(*(one.getsockname()[1] for one in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))')
chmod 755 "$state"
mkdir "$state/controller" "$state/node"
(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")

export SLURM_CONF=$state/slurm.conf REARING_TEST_SLURM=1
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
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
daemons+=($!)
await test -S "$state/munge.socket"
slurmctld -D &>"$state/controller.log" &
daemons+=($!)
slurmd -D &>"$state/node.log" &
daemons+=($!)
await idle
"$@"
