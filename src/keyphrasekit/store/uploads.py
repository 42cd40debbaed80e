"""What goes to the Hub for a model, a data set, the metric or the Space. Only a kind's own files ever go."""

import json
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.store.files import (
    CHECKPOINTS,
    LARGE_MODELS,
    MANIFEST,
    PLACEHOLDER,
    REPORT,
    bundled,
    shipped_model,
    visible_files,
)
from keyphrasekit.store.folders import INDEXER_PARTS, method_of, model_files
from keyphrasekit.store.standalone import EDITABLE, MARK, standalone_files
from keyphrasekit.store.wheels import own_wheel

_WEIGHTS = (
    "config.json", "generation_config.json", "adapter_config.json", "adapter_model.safetensors", "model*.safetensors",
    "model.safetensors.index.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json",
    "vocab.txt", "merges.txt", "spiece.model", "heads.json", "corpus.json", "README.md",
)  # fmt: skip
_GENERATOR = (*_WEIGHTS, "words.json")
_RANKER = (
    "ranker.json", "corpus.json", "network.safetensors", "bank.json", "bank.safetensors",
    *(f"{part}/{name}" for part in ("spans", "embedder") for name in _WEIGHTS),
)  # fmt: skip
_MODEL = (
    *(f"ranker/{name}" for name in _RANKER),
    *_GENERATOR, "diagnosis.safetensors", "light.safetensors", "lexical/light.safetensors",
    "stacker/features.json", "stacker/light.safetensors", "stacker/network.safetensors",
    "topics.json", "topics.safetensors", "embedder/*", REPORT, *INDEXER_PARTS,
    *(f"encoders/*/{name}" for name in _WEIGHTS), *(f"generators/*/{name}" for name in _GENERATOR),
)  # fmt: skip
_DATASET = ("README.md", MANIFEST, "tpg/*.parquet", "lrft/*.parquet", "documents/*.parquet")
_METRIC = ("README.md", "requirements.txt", "index.html", "*.py")
_WHEEL = "keyphrasekit-*.whl"
_SPACE = ("README.md", "requirements.txt", "app.py")
_SUBSTANCE = ("*.safetensors", "*.bin", "*.parquet", "*/*.parquet", "*.csv", "*.jsonl", "app.py")
_MARKS = ("words.json", "topics.json", "habits.safetensors", MANIFEST, _WHEEL)
_SCRIPT = "keyphrase_metrics.py"
SHIPPED = {
    "generator": "models/generator",
    "aeke": "models/aeke",
    "multilingual": "models/multilingual",
    "metric": "metrics/keyphrase_metrics",
    "space": "spaces",
}


@dataclass(frozen=True)
class Upload:
    """One commit. A file in the repository that matches `owns` and is not among `files` is stale, and is deleted."""

    kind: str
    repo_type: str
    files: dict[str, Path | bytes]
    owns: tuple[str, ...]
    private: bool  # unless the user says otherwise
    sdk: str | None = None

    def stale(self, remote: Iterable[str]) -> list[str]:
        """Which of the repository's files an earlier push left."""
        return [name for name in remote if name not in self.files and _matches(name, self.owns)]


def pack(source: str | Path, repo_id: str) -> Upload:
    """The upload of a folder, or of one of the `SHIPPED` names."""
    folder = Path(source)
    if not folder.is_dir():
        if str(source) not in SHIPPED:
            raise InputError(f"{source}: no such folder, and not one of {', '.join(SHIPPED)}")
        folder = bundled(SHIPPED[str(source)])
    if (folder / MANIFEST).is_file():
        files = _own_files(folder, _DATASET, repo_id) | {MANIFEST: folder / MANIFEST}
        return Upload("data set", "dataset", files, _DATASET, private=True)
    if (folder / _SCRIPT).is_file():
        files = _own_files(folder, _METRIC, repo_id)
        script = files.pop(_SCRIPT)
        name = f"{repo_id.partition('/')[2]}.py"  # `evaluate` looks for that name
        if files.setdefault(name, script) != script:
            raise InputError(f"the metric has a module {name} already; choose another name than {repo_id}")
        return Upload("metric", "space", files, (), private=False, sdk="static")
    if (folder / "app.py").is_file() and b"keyphrasekit.serving.demo" in (folder / "app.py").read_bytes():
        files = _own_files(folder, _SPACE, repo_id) | dict([own_wheel()]) | _shipped_models()
        return Upload("Space", "space", files, (*_SPACE, _WHEEL, "models/*"), private=False, sdk="gradio")
    if _is_model(folder):  # either kind lists words from its training documents
        files = _own_files(folder, (*_MODEL, *EDITABLE), repo_id)
        card = files.get("README.md", b"")
        edited = {
            name: files[name]
            for name in EDITABLE
            if name in files and not (folder / name).read_bytes().startswith(MARK)
        }
        files |= standalone_files(card if isinstance(card, bytes) else b"", repo_id, method_of(folder)) | edited
        return Upload("model", "model", files, (*_MODEL, f"*/{REPORT}", _WHEEL), private=True)
    raise InputError(f"{folder} is not a model, data set, metric or Space that keyphrasekit wrote")


def pack_checkpoint(folder: Path, name: str) -> Upload:
    """Weights in training, which replace the last ones of that name."""
    prefix = f"{CHECKPOINTS}{name}/"
    files: dict[str, Path | bytes] = {prefix + file: folder / file for file in model_files(folder)}
    return Upload("checkpoint", "model", files, (prefix + "*",), private=True)


def holds_other_work(remote: Sequence[str]) -> bool:
    """Whether a repository's files include weights, data or an app that no push of ours put there."""
    return any(_matches(name, _SUBSTANCE) for name in remote) and not any(_matches(name, _MARKS) for name in remote)


def _shipped_models() -> dict[str, Path]:
    """They go as files, so that the Hub stores unchanged weights once. A report stays out, since it may quote texts."""
    names = (f"{model}/{name}" for model in LARGE_MODELS for name in visible_files(shipped_model(model)))
    return {name: bundled(name) for name in names if Path(name).name != REPORT}


def _is_model(folder: Path) -> bool:
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        return "format_version" in config and "base_models" in config and any(folder.glob("*.safetensors"))
    except (OSError, ValueError, TypeError):
        return False


def _own_files(folder: Path, patterns: tuple[str, ...], repo_id: str) -> dict[str, Path | bytes]:
    names = {name: path for name, path in model_files(folder).items() if "__pycache__" not in name}
    files: dict[str, Path | bytes] = {name: path for name, path in names.items() if _matches(name, patterns)}
    if others := [name for name in names if name not in files]:
        more = f" and {len(others) - 3} more" if len(others) > 3 else ""
        warnings.warn(f"left out, since keyphrasekit did not write them: {', '.join(others[:3])}{more}", stacklevel=2)
    if "README.md" in files:
        files["README.md"] = (folder / "README.md").read_bytes().replace(PLACEHOLDER.encode(), repo_id.encode())
    return files


def _matches(name: str, patterns: Iterable[str]) -> bool:
    """A pattern without a folder matches only at the top."""
    return any(("/" in name) == ("/" in pattern) and fnmatchcase(name, pattern) for pattern in patterns)
