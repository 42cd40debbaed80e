"""What goes to the Hub with a model, so that a stranger or an Inference Endpoint can run it.

The package is not on PyPI, so the model brings a small wheel of it.
"""

import re

from keyphrasekit.store.wheels import own_wheel

MARK = b"# Written by keyphrasekit push. Remove this line to keep your edits.\n"
EDITABLE = ("handler.py", "requirements.txt")  # a repository's own stay, unless they start with the mark
_HANDLER = MARK + b"from keyphrasekit.serving.endpoint import EndpointHandler  # noqa: F401\n"
_HEADING = "## Install and run"
_IN_A_CLONE = re.compile(r"Install the package in a clone of .*\n\n```sh\n.*\n```\n")
_SECTION = """{heading}

With Python 3.11 or later. The wheel in this repository is the keyphrasekit package, so install it only if you trust its
publisher. If the repository is private, run `hf auth login` after the second line.

```sh
python3 -m venv .venv-{name} && . .venv-{name}/bin/activate
pip install huggingface_hub
hf download {repo} {wheel} --local-dir .
pip install ./{wheel}
keyphrasekit tag --method {method} --model {repo} --text "We apply neural networks to spam detection."
```

In Python, `keyphrasekit.load("{method}", "{repo}")` gives a tagger. `handler.py` serves Inference Endpoints.

"""


def standalone_files(card: bytes, repo_id: str, method: str) -> dict[str, bytes]:
    """The wheel, the two files that Inference Endpoints look for, and the card with the lines that run the model."""
    wheel, content = own_wheel()
    text = card.decode(errors="surrogateescape")
    text = re.sub(rf"(?ms)^{_HEADING}\n.*?(?=^## |\Z)", "", text)  # that of an earlier push
    text = _IN_A_CLONE.sub("With [the package](#install-and-run) and `pip install torch`, it is a pipeline:\n", text)
    first = re.search(r"(?m)^## ", text)
    place = first.start() if first else len(text)
    section = _SECTION.format(
        heading=_HEADING, repo=repo_id, name=repo_id.partition("/")[2], wheel=wheel, method=method
    )
    return {
        "README.md": (text[:place].rstrip("\n") + "\n\n" + section + text[place:]).encode(errors="surrogateescape"),
        wheel: content,
        "handler.py": _HANDLER,
        "requirements.txt": MARK + f"${{HF_MODEL_DIR}}/{wheel}\n".encode(),
    }
