# Builds the shipped ensemble for languages other than English.
# datasets_scripts/multilingual.py makes its data; see docs/shipped-models.md.
format_version: 1
output: runs/multilingual
checkpoints: runs/multilingual-cpu

data:
  english: {files: [runs/languages/english.jsonl]}
  readers: {files: [runs/languages/readers.jsonl]}
  russian: {files: [runs/languages/russian.jsonl]}
  chinese: {files: [runs/languages/chinese.jsonl], repeat: 2}

encoders:
  minilm:  # named as the English one is, so that a strategy names a learner in both
    base_model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    base_revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    layers: 8
    lora_rank: 32
    specialists:
      span: [english, russian, chinese]
      tag: [english, russian, chinese]
      chunk: [english, russian, chinese]
      rank: [russian, readers]
    dropout: 0
    batch_size: 4
    learning_rate: 8.0e-4
    head_learning_rate: 7.0e-4
    warmup: 0.02
    checkpoint_steps: 250

ensemble:
  labelled: [runs/languages/diagnosis-english.jsonl, runs/languages/diagnosis-readers.jsonl, runs/languages/diagnosis-russian.jsonl, runs/languages/diagnosis-chinese.jsonl]
  validation: [runs/languages/tuning-english.jsonl, runs/languages/tuning-readers.jsonl, runs/languages/tuning-russian.jsonl, runs/languages/tuning-chinese.jsonl]
  held_out: [runs/languages/held-out-english.jsonl, runs/languages/held-out-readers.jsonl, runs/languages/held-out-russian.jsonl, runs/languages/held-out-chinese.jsonl]

light: 3000
stacker: [runs/languages/stacker.jsonl, runs/languages/diagnosis-readers.jsonl, runs/languages/diagnosis-russian.jsonl, runs/languages/diagnosis-chinese.jsonl]

card:
  license: apache-2.0
  data: >-
    The heads learned from 12,000 English abstracts, labelled by their authors, from Web of Science, Scopus, PubMed and ACM-CR
    (Boudin, 2021); 460 English news stories, labelled by crowd workers (Marujo et al., 2012) and readers (Wan and Xiao, 2008,
    on DUC-2001); 1,050 Russian news stories, tagged by their sites' editors (mannefedov/ru_kw_eval_datasets); and 1,341
    Chinese abstracts, labelled by their authors (CSL; Li et al., 2022). In half of the English documents, a script turned
    the noun phrases round. Other documents from those sources served for the diagnosis. Nothing in French or Portuguese was
    trained on, and no split of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    The weights, sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 and CSL are under Apache-2.0. The other
    abstracts and the news stories belong to their publishers. The model holds none of those texts, but it learned from them,
    so check their terms for your use.
