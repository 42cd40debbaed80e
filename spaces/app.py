"""The Space. `keyphrasekit push space OWNER/NAME` sends it with a wheel of the package and its models.

A Space installs requirements.txt before its other files arrive, so that file cannot name the wheel. It lists the
package's dependencies, and the wheel is unpacked here.
"""

import sys
import tempfile
import zipfile
from pathlib import Path

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as site:
        for wheel in Path(__file__).parent.glob("keyphrasekit-*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(site)
        sys.path.insert(0, site)

        from keyphrasekit.serving.demo.app import launch

        launch()
