# Teaches the encoder of aeke-cpu every subject, and to search the phrase bank.
# datasets_scripts/shipped_data.sh makes its data; see docs/shipped-models.md.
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
  labelled: [runs/subjects/diagnosis-abstracts.jsonl, runs/subjects/diagnosis-questions.jsonl, runs/subjects/diagnosis-news.jsonl]
  validation: [runs/subjects/tuning-abstracts.jsonl, runs/subjects/tuning-questions.jsonl, runs/subjects/tuning-news.jsonl]
  held_out: [runs/subjects/held-out-abstracts.jsonl, runs/subjects/held-out-questions.jsonl, runs/subjects/held-out-news.jsonl]

light: 6000

card:
  license: apache-2.0
  data: >-
    The heads first learned from 14,785 computer science abstracts, labelled by their authors, from ACM-CR (Boudin, 2021)
    and KP20k (Meng et al., 2017); 1,200 Stack Exchange questions, tagged by their askers (Wang et al., 2019); and 205 news
    stories, labelled by crowd workers (Marujo et al., 2012). They then learned from 7,680 Web of Science, Scopus and PubMed
    abstracts on sixteen other subjects, labelled by their authors; 3,900 computing abstracts; and 2,500 questions and 18F
    blog posts, tagged by their askers and editors. Other documents from those sources served for the diagnosis. No split
    of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    The weights and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts and news stories belong to
    their publishers, the Stack Exchange posts are under CC BY-SA, and 18F's under CC0. The model holds none of those
    texts, but it learned from them, so check their terms for your use.
