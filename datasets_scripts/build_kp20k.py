"""Turn KP20k's training file into the TPG paper's TPG and LRFT sets.

    python datasets_scripts/build_kp20k.py kp20k_train.json -o FOLDER

The flags are those of `keyphrasekit dataset paper`.
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["dataset", "paper", *sys.argv[1:]]))
