#!/usr/bin/env bash
# Usage: sbatch --nodes 8 tools/slurm.sbatch generate --table /shared/tables/24x24 --box 24x24
#        sbatch --nodes 8 tools/slurm.sbatch search --out /shared/night --squares 600
#        sbatch --nodes 8 tools/slurm.sbatch verify --table /shared/tables/24x24 --deep
#
# The chomp on the PATH must be built with --features mpi. Five minutes before its time runs out, the job saves and goes
# back in the queue. A check of a table saves nothing, so give it at least the time that its plan prints.
#SBATCH --job-name=chomp
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# A directory and a bound, with no command, ask for a table.
[[ $1 =~ ^(generate|search|verify)$ ]] || set -- generate --table "$@"

# Early releases of Slurm 23.02 set no SLURM_NTASKS unless --ntasks is given.
ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}

# The plan is text, whatever the results are.
plan=() previous=
for word in "$@"; do
  [[ $previous = --format || $word =~ ^--(json|format(=.*)?)$ ]] || plan+=("$word")
  previous=$word
done
if [ "$1" = verify ]; then
  # This plan is for one node, which may not hold what all of them do.
  chomp "${plan[@]}" --dry-run >&2 || true
else
  chomp "${plan[@]}" --dry-run --ranks "$ranks" >&2
fi

# A search with --for has had its time, and a check of a table would only start again.
carries_on=yes
[[ " $* " =~ \ --for[\ =] || ($1 = verify && ! " $* " =~ \ --search[\ =]) ]] && carries_on=

# Each rank is free to use all of its node's cores.
mpirun -n "$ranks" --bind-to none chomp "$@" &
launcher=$!
is_warned=
trap 'is_warned=yes; kill -USR1 $launcher' USR1
status=0
wait $launcher || status=$?
[ -n "$is_warned" ] || exit $status

# The warning cut the first wait short.
wait $launcher && exit
[ -n "$carries_on" ] || exit $status
scontrol requeue "$SLURM_JOB_ID"
