"""Turn KP20k, Inspec, Krapivin, NUS, SemEval, OpenKP, KPTimes, PubMed or StackExchange into one schema.

    python datasets_scripts/convert_benchmark.py --train FILE --validation FILE --test FILE -o FOLDER

The flags are those of `keyphrasekit dataset benchmark`.
"""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["dataset", "benchmark", *sys.argv[1:]]))
