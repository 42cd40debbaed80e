"""Rebuild the model of the style "descriptive". datasets_scripts/shipped_data.sh makes its data.

python training/fit_descriptive.py runs/subjects/{diagnosis,tuning}-news.jsonl -o models/descriptive/weights.json
"""

import argparse
from pathlib import Path

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.training.descriptive import examples, fit_descriptive, save

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", nargs="+", type=Path)
    parser.add_argument("-o", "--output", required=True, type=Path)
    args = parser.parse_args()
    save(fit_descriptive(examples(list(read_documents(args.labelled, labelled=True)))), args.output)
