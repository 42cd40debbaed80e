# Builds the shipped ensemble on two cores. datasets_scripts/shipped_data.sh makes its data; see docs/datasets.md.
format_version: 1
output: runs/aeke
checkpoints: runs/aeke-cpu

data:
  abstracts: {files: [runs/corpus/heads-abstracts.jsonl]}
  questions: {files: [runs/corpus/heads-questions.jsonl], repeat: 2}
  news: {files: [runs/corpus/heads-news.jsonl], repeat: 2}

encoders:
  minilm:
    base_model: sentence-transformers/all-MiniLM-L6-v2
    base_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    heads: [span, tag, chunk, rank, joint]
    specialists: {chunk: [abstracts], rank: [questions], tag: [news]}  # joint and span learn from everything
    freeze_embeddings: true  # they are half of the weights, and then need not be shipped
    dropout: 0               # faster, and one pass does not overfit
    learning_rate: 1.5e-4
    warmup: 0.05
    checkpoint_steps: 50

ensemble:
  labelled: [runs/corpus/diagnosis-abstracts.jsonl, runs/corpus/diagnosis-questions.jsonl, runs/corpus/diagnosis-news.jsonl]
  validation: [runs/corpus/tuning-abstracts.jsonl, runs/corpus/tuning-questions.jsonl, runs/corpus/tuning-news.jsonl]
  held_out: [runs/corpus/held-out-abstracts.jsonl, runs/corpus/held-out-questions.jsonl, runs/corpus/held-out-news.jsonl]

light: 6000

card:
  license: apache-2.0
  data: >-
    The heads learned from 14,785 computer science abstracts, labelled by their authors, from ACM-CR (Boudin, 2021) and
    KP20k (Meng et al., 2017); 1,200 Stack Exchange questions, tagged by their askers (Wang et al., 2019); and 205 news
    stories, labelled by crowd workers (Marujo et al., 2012). Other documents from those sources served for the diagnosis.
    No split of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    The weights and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts and news stories belong to
    their publishers, and the Stack Exchange posts are under CC BY-SA. The model holds none of those texts, but it
    learned from them, so check their terms for your use.
