"""The package as users get it: built, and installed away from the checkout. Its dependencies are this environment's."""

import json
import os
import subprocess
import sys

import pytest

from helpers import ABSTRACT, ROOT, free_port, phrases, serving


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.shipped
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_tags_offline(shipped, embedder, tmp_path, source):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)  # by way of the source archive
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    site = tmp_path / "site"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package)

    # The fixtures have filled the caches. Offline mode makes any request an error.
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"}}
    code = "import keyphrasekit; print(keyphrasekit.metric_path())"
    assert call(sys.executable, "-c", code, **options).startswith(str(site))
    assert (site / "keyphrasekit/_bundled/metrics/keyphrase_metrics/scores.py").is_file()
    out = call(site / "bin/keyphrasekit", "tag", "--text", ABSTRACT["text"], "--device", "cpu", **options)
    assert "traffic forecasting" in phrases(json.loads(out)["keyphrases"])
    if source == "wheel":
        from gradio_client import Client

        port = free_port()
        with serving([site / "bin/keyphrasekit", "demo", "--port", port], port, **options) as address:
            _, found = Client(address, verbose=False).predict(*ABSTRACT.values(), 5, api_name="/tag")
        assert "Traffic Forecasting" in phrases(found["extract"])
        code = "from keyphrasekit.store.wheels import own_wheel; print(len(own_wheel()[1]))"
        assert int(call(sys.executable, "-c", code, **options)) < 1e6
        assert "app.py" in call(site / "bin/keyphrasekit", "push", "space", "me/demo", "--dry-run", **options)
