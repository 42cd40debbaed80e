# Teaches the encoder of aeke-cpu every subject, and to search the phrase bank. datasets_scripts/all_subjects.py makes its data.
format_version: 1
output: runs/subjects-aeke
checkpoints: runs/encoder-cpu

data:
  abstracts: {files: [runs/subjects/encoder-abstracts.jsonl]}
  questions: {files: [runs/subjects/encoder-questions.jsonl]}

encoders:
  minilm:
    base_model: sentence-transformers/all-MiniLM-L6-v2
    base_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    start: runs/aeke/encoders/minilm
    specialists: {chunk: [abstracts], rank: [questions]}
    bank_weight: 0.05
    freeze_embeddings: true
    dropout: 0
    learning_rate: 1.2e-4
    head_learning_rate: 5.0e-4
    warmup: 0.03
    checkpoint_steps: 50

ensemble:
  labelled: [runs/subjects/unseen-abstracts.jsonl, runs/subjects/unseen-questions.jsonl]
