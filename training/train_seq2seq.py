"""Train a recipe through Seq2SeqTrainer: `keyphrasekit train` as a file, for launchers that want one.

python training/train_seq2seq.py training/recipes/cpu.yaml [key=value ...]
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
