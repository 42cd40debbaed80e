#!/usr/bin/env bash
# Build the data of the shipped recipes in runs/. Usage: [SCALE=0.02] datasets_scripts/shipped_data.sh CORPORA
set -euo pipefail

scaled() { awk "BEGIN { print int($1 * ${SCALE:-1} + 0.999) }"; }

python "$(dirname "$0")/shipped_corpus.py" "$1" runs/corpus
python "$(dirname "$0")/all_subjects.py" "$1" runs/subjects
python "$(dirname "$0")/multilingual.py" "$1" runs/languages
for round in first second; do
    # MiniLM has a fifth of the parameters of the paper's all-mpnet-base-v2, which matters on two cores.
    keyphrasekit dataset tpg "runs/corpus/tpg-$round.jsonl" -o "runs/data/tpg-$round" --overwrite \
        --embedder sentence-transformers/all-MiniLM-L6-v2 --validation-size "$(scaled 48)"
done
lrft=(--validation runs/corpus/validation.jsonl --seeds 1 --overwrite)
keyphrasekit dataset lrft runs/corpus/lrft-first.jsonl -o runs/data/lrft-first "${lrft[@]}"
keyphrasekit dataset lrft runs/corpus/lrft-second.jsonl -o runs/data/lrft-second "${lrft[@]}" --masked-copies 0.4
keyphrasekit dataset lrft runs/corpus/lrft-third.jsonl -o runs/data/lrft-third "${lrft[@]}"
keyphrasekit dataset tpg runs/subjects/tpg.jsonl -o runs/data/tpg-subjects --overwrite \
    --embedder sentence-transformers/all-MiniLM-L6-v2 --validation-size "$(scaled 16)"
keyphrasekit dataset lrft runs/subjects/lrft.jsonl -o runs/data/lrft-subjects --validation runs/subjects/trial-validation.jsonl \
    --seeds 1 --overwrite --masked-copies 0.12 --absent-share 0.82
