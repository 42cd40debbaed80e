# Builds the shipped ensemble: the encoder of encoder-cpu learns from more documents, and the vote is fitted.
# datasets_scripts/shipped_data.sh makes its data; see docs/shipped-models.md.
format_version: 1
output: runs/ensemble
checkpoints: runs/ensemble-cpu

data:
  abstracts: {files: [runs/subjects/more-abstracts.jsonl]}
  questions: {files: [runs/subjects/more-questions.jsonl]}

encoders:
  minilm:
    base_model: sentence-transformers/all-MiniLM-L6-v2
    base_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    start: runs/subjects-aeke/encoders/minilm
    specialists: {chunk: [abstracts], rank: [questions]}
    bank_weight: 0.05
    freeze_embeddings: true
    dropout: 0
    learning_rate: 1.0e-4
    head_learning_rate: 3.0e-4
    warmup: 0.03
    checkpoint_steps: 100

ensemble:
  labelled: [runs/subjects/diagnosis-abstracts.jsonl, runs/subjects/diagnosis-questions.jsonl, runs/subjects/diagnosis-news.jsonl]
  validation: [runs/subjects/tuning-abstracts.jsonl, runs/subjects/tuning-questions.jsonl, runs/subjects/tuning-news.jsonl]
  held_out: [runs/subjects/held-out-abstracts.jsonl, runs/subjects/held-out-questions.jsonl, runs/subjects/held-out-news.jsonl]

light: 20000

card:
  license: apache-2.0
  data: >-
    The heads first learned from 14,785 computer science abstracts, labelled by their authors, from ACM-CR (Boudin, 2021)
    and KP20k (Meng et al., 2017); 1,200 Stack Exchange questions, tagged by their askers (Wang et al., 2019); and 205 news
    stories, labelled by crowd workers (Marujo et al., 2012). They then learned in two rounds, from 14,080 and 16,487
    documents: Web of Science, Scopus and PubMed abstracts on sixteen other subjects, labelled by their authors; more
    computing abstracts; and questions and 18F blog posts, tagged by their askers and editors. The lexical learner saw only
    the last round's. Other documents from those sources served for the diagnosis, with 100 news stories labelled by readers
    (Wan and Xiao, 2008, on DUC-2001). No split of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    The weights and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts and news stories belong to
    their publishers, the Stack Exchange posts are under CC BY-SA, and 18F's under CC0. The model holds none of those
    texts, but it learned from them, so check their terms for your use.
