"""Train a recipe in a plain Accelerate loop, on one process or many. The loop is in generation/accelerated.py.

accelerate launch training/train_accelerate.py training/recipes/cpu.yaml [key=value ...]
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:2], "trainer=accelerate", "tensorboard=true", *sys.argv[2:]]))
