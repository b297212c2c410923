#!/bin/sh
# One campaign over many machines. Submit it from your project, on a file system that they share:
#
#     sbatch fuzz.sbatch app.py:parse
#
# Each task takes a free place in the campaign's folder, and AFL++ passes inputs between them. To go
# on where it stopped, submit it again. A task fails with status 1 if a finding is proved.
#SBATCH --job-name=nyx-dyn
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#SBATCH --time=65
#SBATCH --output=nyx-dyn-%A-%a.log

exec "${NYX_DYN:-nyx-dyn}" fuzz --time "${FUZZ_SECONDS:-3600}" --jobs "$SLURM_CPUS_PER_TASK" \
    --out "${FUZZ_OUT:-campaign}" "$@"
