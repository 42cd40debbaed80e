"""`python -m keyphrasekit`."""

import sys

from keyphrasekit.cli.main import main

sys.exit(main())
