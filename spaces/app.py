"""The Space. `keyphrasekit push space OWNER/NAME` sends it with a wheel of the package, and the models.

A Space installs requirements.txt before its other files arrive, so that file cannot name the wheel. It lists the
package's dependencies, and the wheel is unpacked here.
"""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as site:
        for wheel in Path(__file__).parent.glob("keyphrasekit-*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(site)
            shutil.copytree(wheel.with_name("models"), Path(site, "keyphrasekit/_bundled/models"), dirs_exist_ok=True)
        sys.path.insert(0, site)

        from keyphrasekit.serving.demo.app import launch

        launch()
