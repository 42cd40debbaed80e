# Gives the shipped generator its ranker, on two cores. datasets_scripts/shipped_data.sh makes its data; see docs/ranker.md.
format_version: 1
output: runs/ranked
checkpoints: runs/ranker-cpu

# BART and the span model are the shipped ones, unless generator and spans name others.
embedder: sentence-transformers/all-MiniLM-L6-v2
embedder_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
bank: [runs/corpus/bank.jsonl]
ranker: [runs/corpus/ranker.jsonl]
validation: [runs/corpus/validation.jsonl]
beams: [8, 20, 8, 4]
num_beams: 4
max_new_tokens: 20

card:
  license: apache-2.0
  data: >-
    One list of 20,000 labelled documents: computer science abstracts, labelled by their authors, from ACM-CR (Boudin,
    2021) and KP20k (Meng et al., 2017); Stack Exchange questions, tagged by their askers (Wang et al., 2019); and news
    stories, labelled by crowd workers (Marujo et al., 2012). BART learned from 5,000 of the abstracts, and from pseudo
    labels, which are model-labelled. The bank and the ranker leave out the news. No split of Inspec, Krapivin, NUS or
    SemEval was used.
  terms: >-
    These weights, facebook/bart-base and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts and
    news stories belong to their publishers, and the Stack Exchange posts are under CC BY-SA. The model holds none of
    those texts, but it learned from them and lists their keyphrases, so check their terms for your use.
