# Gives the shipped generator its ranker, on two cores. datasets_scripts/shipped_data.sh makes its data; see docs/ranker.md.
format_version: 1
output: runs/ranked
checkpoints: runs/ranker-cpu

# BART and the span model are the shipped ones, unless generator and spans name others.
embedder: sentence-transformers/all-MiniLM-L6-v2
embedder_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
bank: [runs/subjects/bank.jsonl]
ranker: [runs/subjects/ranker.jsonl]
validation: [runs/subjects/validation.jsonl]
beams: [4, 4, 4, 8, 4, 4, 4, 20]
num_beams: 4
max_new_tokens: 20
opening: 128
unfamiliar: 0.005  # for a bank on fewer subjects, set 0.05

card:
  license: apache-2.0
  data: >-
    The bank holds the keyphrases of about 129,000 documents: Web of Science, Scopus and PubMed abstracts on twenty
    subjects, and computer science abstracts from ACM-CR (Boudin, 2021) and KP20k (Meng et al., 2017), all labelled by
    their authors; Stack Exchange questions, tagged by their askers (in part from Wang et al., 2019); and 18F's blog posts,
    tagged by its editors. The span model learned from about 16,000 computing abstracts, questions and news stories
    (labelled by crowd workers; Marujo et al., 2012), and then from 16,000 of the bank's documents. BART learned only from
    5,000 of the computing abstracts, and from pseudo labels, which are model-labelled. No split of Inspec, Krapivin, NUS
    or SemEval was used.
  terms: >-
    These weights, facebook/bart-base and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts and
    news stories belong to their publishers, the Stack Exchange posts are under CC BY-SA, and 18F's under CC0. The model
    holds none of those texts, but it learned from them and lists their keyphrases, so check their terms for your use.
