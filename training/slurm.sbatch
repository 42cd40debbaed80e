#!/usr/bin/env bash
# Train on two nodes of four GPUs:  sbatch training/slurm.sbatch training/recipes/paper.yaml stages.tpg.batch_size=4
# The nodes must share the working directory. If the job is stopped, submit it again, and it resumes.
#SBATCH --nodes=2 --ntasks-per-node=1 --gpus-per-node=4 --cpus-per-task=16 --time=24:00:00 --requeue
set -euo pipefail

first="$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)"
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    torchrun --nnodes="$SLURM_NNODES" --nproc-per-node="$SLURM_GPUS_ON_NODE" \
    --rdzv-backend=c10d --rdzv-endpoint="$first:29500" --rdzv-id="$SLURM_JOB_ID" \
    training/train_accelerate.py "$@"
