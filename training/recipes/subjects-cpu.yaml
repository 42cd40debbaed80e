# Teaches the generator of cpu.yaml every subject, and to write absent phrases when asked.
# datasets_scripts/shipped_data.sh makes its data; see docs/shipped-models.md.
format_version: 1
output: runs/subjects-generator
checkpoints: runs/subjects-cpu

base_model: facebook/bart-base
base_revision: aadd2ab0ae0c8268c7c9693540e9904811f36177
start: runs/generator
form: natural
lora: {rank: 16, alpha: 32}
lowercase_targets: true
dropout: 0
max_source_tokens: 512
max_target_tokens: 96

stages:
  tpg-subjects:
    dataset: runs/data/tpg-subjects
    config: tpg
    learning_rate: 4.0e-4
    warmup: 0.1
    frozen: encoder  # takes half the time
    checkpoint_steps: 100
  lrft-subjects:
    dataset: runs/data/lrft-subjects
    config: lrft
    learning_rate: 8.0e-4
    warmup: 0.03
    frozen: encoder
    max_rows: 4000
    max_validation_rows: 64
    checkpoint_steps: 250

search:
  num_beams: 20
  max_new_tokens: 32
  min_new_tokens: 0
  length_penalty: 0.5
  no_repeat_ngram_size: 2
tuning_rows: 120

card:
  license: apache-2.0
  data: >-
    Keyphrases: about 8,600 documents. 5,000 are computer science abstracts from ACM-CR (Boudin, 2021) and KP20k (Meng et al.,
    2017). The others are more of those, Web of Science, Scopus and PubMed abstracts on sixteen other subjects, Stack
    Exchange questions and 18F's blog posts. Their authors, askers and editors labelled them. Pseudo labels, which are
    model-labelled: other abstracts and questions, news (Marujo et al., 2012; the BBC, from Greene and Cunningham, 2006; The
    Guardian), Amazon reviews (McAuley et al.), GitBugs reports and Wikipedia leads. No split of Inspec, Krapivin, NUS or
    SemEval was used.
  terms: >-
    The adapter and facebook/bart-base are under Apache-2.0. The abstracts, news and reviews belong to their publishers.
    Stack Exchange and Wikipedia are under CC BY-SA, GitBugs under CC BY 4.0, and 18F's posts under CC0. The model holds
    none of those texts, but it learned from them, so check their terms for your use.
