# The shipped generator's first stages. datasets_scripts/shipped_data.sh makes its data; see docs/shipped-models.md.
format_version: 1
output: runs/generator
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
    dataset: runs/data/lrft-first
    config: lrft
    learning_rate: 5.0e-4
    warmup: 0.05
    max_validation_rows: 96
    checkpoint_steps: 75
  tpg-second:
    dataset: runs/data/tpg-second
    config: tpg
    learning_rate: 7.0e-4
    warmup: 0.05
    stop_step: 112  # the time is better spent on real labels
    checkpoint_steps: 110
  lrft-second:
    dataset: runs/data/lrft-second
    config: lrft
    learning_rate: 8.0e-4
    warmup: 0.03
    max_validation_rows: 96
    checkpoint_steps: 165
  lrft-third:
    dataset: runs/data/lrft-third
    config: lrft
    learning_rate: 5.0e-4
    warmup: 0.05
    max_validation_rows: 96
    checkpoint_steps: 95

search:
  num_beams: 20
  max_new_tokens: 32
  min_new_tokens: 0
  length_penalty: 0.5
  no_repeat_ngram_size: 2  # or beams fill up with one phrase, repeated
tuning_rows: 300

card:
  license: apache-2.0
  data: >-
    Keyphrases: 5,000 computer science abstracts, labelled by their authors, from ACM-CR (Boudin, 2021) and
    KP20k (Meng et al., 2017). Pseudo labels, which are model-labelled: other ACM-CR abstracts, Stack Exchange questions
    (Wang et al., 2019) and news stories (Marujo et al., 2012). No split of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    The adapter and facebook/bart-base are under Apache-2.0. The abstracts and news stories belong to their publishers,
    and the Stack Exchange posts are under CC BY-SA. The model holds none of those texts, but it learned from them, so
    check their terms for your use.
