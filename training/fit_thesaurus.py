"""Rebuild the weights that rank a thesaurus without training. datasets_scripts/shipped_data.sh makes its data.

python training/fit_thesaurus.py runs/subjects/tuning-abstracts.jsonl -o models/thesaurus/weights.json
"""

import argparse
import json
from pathlib import Path

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.store.atomic import write_text
from keyphrasekit.training.thesaurus import fit_thesaurus

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", nargs="+", type=Path)
    parser.add_argument("-o", "--output", required=True, type=Path)
    args = parser.parse_args()
    models = fit_thesaurus(list(read_documents(args.labelled, labelled=True)))
    write_text(args.output, json.dumps(models, indent=1) + "\n")
