format_version: 1
output: model
base_model: tiny-bart
form: natural
lowercase_targets: true
dropout: 0
max_source_tokens: 128
max_target_tokens: 64
seed: 1
stages:
  tpg: {dataset: data, config: tpg, learning_rate: 3e-3, max_steps: 4, checkpoint_steps: 2}
  lrft: {dataset: data, config: lrft-29-seed1, learning_rate: 5e-3, warmup: 0.05, max_steps: 4, checkpoint_steps: 2}
search: {num_beams: 4, max_new_tokens: 20, min_new_tokens: 0, length_penalty: 1.0}
tuning_rows: 10
card:
  data: Sentences written for the <b>tests</b>.
  terms: Apache-2.0.
