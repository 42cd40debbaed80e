format_version: 1
output: models/generator
checkpoints: runs/cpu

base_model: facebook/bart-base
base_revision: aadd2ab0ae0c8268c7c9693540e9904811f36177
form: natural
lora: {rank: 16, alpha: 32}
lowercase_targets: true  # or beams are spent on spellings of one phrase; the pipeline restores the case
dropout: 0               # a third faster, and so few passes do not overfit
max_source_tokens: 512
max_target_tokens: 96

stages:
  tpg-first:
    dataset: runs/data/tpg-first
    config: tpg
    learning_rate: 7.0e-4
    warmup: 0.05
    checkpoint_steps: 60
  lrft-first:
    dataset: runs/data/lrft
    config: lrft
    learning_rate: 5.0e-4
    warmup: 0.05
    max_rows: 1200
    max_validation_rows: 96
    checkpoint_steps: 75
  tpg-second:
    dataset: runs/data/tpg-second
    config: tpg
    learning_rate: 7.0e-4
    warmup: 0.05
    checkpoint_steps: 110
