"""Run TPGBuilder on your own files, and write a folder that `load_dataset` opens.

    python datasets_scripts/build_tpg.py documents.jsonl -o FOLDER

The flags are those of `keyphrasekit dataset tpg`.
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["dataset", "tpg", *sys.argv[1:]]))
