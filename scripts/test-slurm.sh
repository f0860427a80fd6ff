#!/usr/bin/env bash
# Tests `orientpipe submit` on a real one-node Slurm, which runs in namespaces of its own and so
# cannot reach or disturb anything else. One task is cancelled and one fails; resubmitted, the tables
# and report must equal those of a single run.
#
#   scripts/test-slurm.sh PATH/TO/orientpipe
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# It installs them only if CI is set.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

die() {
	echo "test-slurm: $*" >&2
	exit 1
}

if [ "${1:-}" != --inside ]; then
	[ -x "${1:-}" ] || die "usage: $0 PATH/TO/orientpipe"
	[ "$(id -u)" = 0 ] || die "needs root, to make namespaces and run slurmd"
	packages=(slurmctld slurmd slurm-client munge iproute2)
	if ! type slurmctld slurmd sbatch munged ip >/dev/null 2>&1; then
		[ -n "${CI:-}" ] || die "install these first: ${packages[*]}"
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
	fi
	exec unshare --net --uts bash "$0" --inside "$(realpath "$1")"
fi

orientpipe=$2
samples=$(realpath "$(dirname "$0")/../samples")
work=$(mktemp -d /tmp/orientpipe-slurm.XXXXXX)
chmod 755 "$work"
daemons=()

finish() {
	status=$?
	set +e
	[ $status = 0 ] || find "$work" -name '*.log' -exec tail -n 15 {} + >&2
	[ ${#daemons[@]} -lt 3 ] || timeout 10 scancel --user=root
	for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
		kill "${daemons[i]}"
		wait "${daemons[i]}"
	done
	rm -rf "$work"
	exit $status
}
trap finish EXIT

await() { # WHAT COMMAND...
	for ((end = SECONDS + 120; SECONDS < end; )); do
		"${@:2}" && return
		sleep 0.2
	done
	die "timed out waiting for $1"
}
node_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
queue_empty() { [ -z "$(squeue -h)" ]; }

start_slurm() {
	[ "$(ip -o link show up | wc -l)" = 0 ] || die "not in a fresh network namespace"
	echo localhost >/proc/sys/kernel/hostname
	ip link set lo up
	# Name lookup for IPv4 works only if there is an address besides 127.0.0.1.
	ip address add 127.0.0.2/8 dev lo
	mkdir "$work"/{state,spool}
	(umask 077 && head -c 128 /dev/urandom >"$work/munge.key")
	unset "${!SLURM_@}" "${!SBATCH_@}"
	export SLURM_CONF=$work/slurm.conf
	cat >"$SLURM_CONF" <<-CONF
		ClusterName=test
		SlurmctldHost=localhost(127.0.0.1)
		SlurmUser=root
		AuthInfo=socket=$work/munge.socket
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/spool
		SlurmctldPidFile=$work/slurmctld.pid
		SlurmdPidFile=$work/slurmd.pid
		MailProg=/bin/true
		MpiDefault=none
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		JobAcctGatherType=jobacct_gather/none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU_Memory
		DefMemPerCPU=500
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		NodeName=localhost NodeAddr=127.0.0.1 CPUs=6 RealMemory=6000
		PartitionName=test Nodes=localhost Default=YES State=UP
	CONF
	munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
		--pid-file="$work/munge.pid" --seed-file="$work/munge.seed" >"$work/munged.log" 2>&1 &
	daemons+=($!)
	await munged test -S "$work/munge.socket"
	slurmctld -D >"$work/slurmctld.log" 2>&1 &
	daemons+=($!)
	slurmd -D -N localhost >"$work/slurmd.log" 2>&1 &
	daemons+=($!)
	await "the node" node_idle
}

start_slurm

# Every path has what a shell or Slurm's file patterns would act on.
odd="it's \"a\" \$(touch ran) %j dir"
mkdir -p "$work/$odd/in put"/{a,b,c}
cd "$work/$odd"
for folder in a b c; do
	find "$samples" \( -name '*.png' -o -name '*.tif' \) -exec cp {} "in put/$folder/" \;
done
command=(map "in put" --noise 0.1 --seed 7 --save hue,orientation)
out="out; $odd"
logs=$out/.orientpipe/jobs
"$orientpipe" "${command[@]}" -o single

echo "== three shards, of which the second is cancelled"
"$orientpipe" submit --shards 3 --cpus 2 --time=5 --hold -- "${command[@]}" -o "$out" | tee submitted
array=$(awk -F '[ :]' '/array/ { print $3 }' submitted)
merge=$(awk -F '[ :]' '/merge/ { print $3 }' submitted)
scancel "${array}_2"
# The list is frozen, so the tasks must not see this file.
echo "not an image" >"in put/late.png"
scontrol release "${array}_1" "${array}_3" "$merge"
await "the first submission" queue_empty
rm "in put/late.png"
cat "$logs/merge-$merge.log"
grep -q 'shard 2/3: missing' "$logs/merge-$merge.log" || die "the merge did not name the missing shard"
[ ! -e "$out/summary.csv" ] || die "a summary was written without shard 2"
touch before-resubmitting

echo "== submitting again"
"$orientpipe" submit --shards 3 --cpus 2 --time=5 --wait -- "${command[@]}" -o "$out" | tee submitted
grep -q 'shards 2 of 3' submitted || die "not just shard 2 was resubmitted"
[ -z "$(find "$out/.orientpipe" -name 'shard-[13]-*' -newer before-resubmitting)" ] || die "a finished shard ran again"
diff -r -x .orientpipe -x run.json single "$out" || die "the merged run differs from the single run"
[ -s "$out/report.html" ] || die "there is no report"
[ -z "$(find "$work" -name ran)" ] || die "a path was run as a command"

echo "== a task that fails on a bad input, which is then mended"
good=$(find "in put/a" -type f | sort | head -n 1)
cp "$good" good
head -c "$(wc -c <good)" /dev/zero >"$good"
if "$orientpipe" submit --shards 3 --wait -- "${command[@]}" -o "$out"; then die "a failed input gave exit status 0"; fi
[ "$(grep -c ',error,' "$out/summary.csv")" = 1 ] || die "the summary lacks the error row"
cp good "$good"
"$orientpipe" submit --shards 3 --wait -- "${command[@]}" -o "$out" | tee submitted
grep -q 'shards [123] of 3' submitted || die "not just the failed shard was resubmitted"
diff -r -x .orientpipe -x run.json single "$out" || die "the mended run differs from the single run"

echo "== one volume in three shards"
command=(volume "$samples/../docs/examples/laminate" --save colour,axis)
"$orientpipe" "${command[@]}" -o whole
"$orientpipe" submit --shards 3 --wait -- "${command[@]}" -o shared
diff -r -x .orientpipe -x run.json whole shared || die "the shared volume differs from the single run"
await "the queue to drain" queue_empty
echo "test-slurm: ok"
