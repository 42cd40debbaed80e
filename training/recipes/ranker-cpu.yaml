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
beams: [8, 20, 8, 4]
absent_beams: 8
# The default search of a generator that has not learned to write absent phrases alone.
num_beams: 4
max_new_tokens: 20

card:
  license: apache-2.0
  data: >-
    The bank holds the keyphrases of about 129,000 documents: Web of Science, Scopus and PubMed abstracts on twenty
    subjects, and computer science abstracts from ACM-CR (Boudin, 2021) and KP20k (Meng et al., 2017), all labelled by
    their authors; Stack Exchange questions, tagged by their askers (in part from Wang et al., 2019); and 18F's blog posts,
    tagged by its editors. The span model learned from about 16,000 computing abstracts, questions and news stories
    (labelled by crowd workers; Marujo et al., 2012), and then from about 29,000 of the bank's documents. BART learned from
    about 8,600 of them, and from pseudo labels, which are model-labelled: those of abstracts, questions, news (Marujo et
    al.; the BBC, from Greene and Cunningham, 2006; The Guardian), Amazon reviews (McAuley et al.), GitBugs reports and
    Wikipedia leads. The network learned from other documents of the bank's sources, and from 100 news stories labelled by
    readers (Wan and Xiao, 2008, on DUC-2001). No split of Inspec, Krapivin, NUS or SemEval was used.
  terms: >-
    These weights, facebook/bart-base and sentence-transformers/all-MiniLM-L6-v2 are under Apache-2.0. The abstracts, news
    and reviews belong to their publishers. Stack Exchange and Wikipedia are under CC BY-SA, GitBugs under CC BY 4.0, and
    18F's posts under CC0. The model holds none of those texts, but it learned from them and lists their keyphrases, so
    check their terms for your use.
