"""Run LRFTBuilder on your own files, and write a folder that `load_dataset` opens.

    python datasets_scripts/build_lrft.py documents.jsonl -o FOLDER

The flags are those of `keyphrasekit dataset lrft`.
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["dataset", "lrft", *sys.argv[1:]]))
