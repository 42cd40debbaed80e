"""`python -m keyphrasekit`."""

import sys

from keyphrasekit.cli.main import main

if __name__ == "__main__":  # a worker process may import it
    sys.exit(main())
