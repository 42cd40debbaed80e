format_version: 1
output: ensemble
data:
  all: {files: [heads.jsonl]}
encoders:
  tiny:
    base_model: encoder
    width: 16
    dropout: 0
    learning_rate: 1.0e-2
    head_learning_rate: 1.0e-2
    epochs: 10
    checkpoint_steps: 20
ensemble:
  labelled: [labelled.jsonl]
  topics: 2
card:
  data: Sentences made for the tests.
  terms: Apache-2.0.
