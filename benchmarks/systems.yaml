# The systems of systems.py. Each one's steps take about 15 minutes of one AVX2 core.
shared:
  lowercase_targets: true
  dropout: 0
  max_source_tokens: 256
  max_target_tokens: 64
  long_texts: cut
  search: {num_beams: 5, max_new_tokens: 32, no_repeat_ngram_size: 3}
  tuning_rows: 1  # the paper's ranking has no cut to tune

systems:
  BART, One2Seq:
    recipe: {lora: {}}
    stage: {learning_rate: 7.0e-4, max_steps: 255, batch_size: 4}
  BART, One2Set:
    recipe: {lora: {}, paradigm: one2set}
    stage: {learning_rate: 7.0e-4, max_steps: 150, batch_size: 4}
  flan-t5-small:
    recipe: {lora: {}, base_model: google/flan-t5-small}
    stage: {learning_rate: 1.5e-3, max_steps: 440, batch_size: 4}
  Random Transformer:
    recipe: {pretrained: false}
    stage: {learning_rate: 1.0e-4, max_steps: 185, batch_size: 4}
  ExHiRD-h:
    recipe: {paradigm: exhird-h}
    stage: {learning_rate: 1.0e-3, max_steps: 580, batch_size: 10, schedule: constant, warmup: 0}
