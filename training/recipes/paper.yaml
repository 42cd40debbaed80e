# Kang and Shin (2024), section 4.4: all of bart-base, on one 40 GB GPU. First build the data from KP20k's training set:
#
#   keyphrasekit dataset paper kp20k_train.jsonl -o runs/data/kp20k
#
# The paper reports the mean of lrft-5k-seed1 to -seed3, and of lrft-20k-seed1 to -seed3.
format_version: 1
output: runs/paper

base_model: facebook/bart-base
form: paper
max_source_tokens: 512
max_target_tokens: 256
long_texts: cut
precision: fp32

stages:
  tpg:
    dataset: runs/data/kp20k
    config: tpg
    batch_size: 32
    learning_rate: 2.0e-4
    warmup: 0.1
    epochs: 10
    weight_decay: 0.01
    clipping: null
    shuffle: plain
  lrft:
    dataset: runs/data/kp20k
    config: lrft-5k-seed1
    batch_size: 16
    learning_rate: 1.0e-5
    warmup: 0  # as in the authors' code, whatever the paper says
    schedule: constant
    epochs: 10
    weight_decay: 0.01
    clipping: null
    shuffle: plain

search:
  num_beams: 20
  max_new_tokens: 512
  min_new_tokens: 0
  length_penalty: 1.0
  no_repeat_ngram_size: 3
