#!/usr/bin/env bash
# Usage: sbatch --nodes 8 tools/slurm.sbatch /shared/tables/24x24 --box 24x24
# The chomp on the PATH must be built with --features mpi. If time runs out, submit the same command again.
#SBATCH --job-name=chomp
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
set -euo pipefail
export CHOMP_TABLE=$1
shift

chomp generate "$@" --dry-run --ranks "$SLURM_JOB_NUM_NODES"
# One rank on each node, free to use all of its cores. With MPICH, write -ppn 1 for the --map-by flag.
mpirun -n "$SLURM_JOB_NUM_NODES" --map-by ppr:1:node --bind-to none chomp generate "$@"
chomp verify --deep
