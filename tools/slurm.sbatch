#!/usr/bin/env bash
# Usage: sbatch --nodes 8 tools/slurm.sbatch generate --table /shared/tables/24x24 --box 24x24
#        sbatch --nodes 8 tools/slurm.sbatch search --out /shared/night --squares 600
#        sbatch --nodes 8 tools/slurm.sbatch verify --table /shared/tables/24x24 --deep
#
# The chomp on the PATH must be built with --features mpi. If time runs out, submit the same command again: generate and
# search carry on from their last checkpoint. verify has none, so give it at least the time that its plan prints.
#SBATCH --job-name=chomp
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
set -euo pipefail

# A directory and a bound, with no command, ask for a table.
[[ $1 =~ ^(generate|search|verify)$ ]] || set -- generate --table "$@"

if [ "$1" = verify ]; then
  # This plan is for one node, which may not hold what all of them do.
  chomp "$@" --dry-run || true
else
  chomp "$@" --dry-run --ranks "$SLURM_JOB_NUM_NODES"
fi
# One rank on each node, free to use all of its cores. With MPICH, write -ppn 1 for the --map-by flag.
mpirun -n "$SLURM_JOB_NUM_NODES" --map-by ppr:1:node --bind-to none chomp "$@"
