"""A wheel of the running package's code, for a Space or a model to carry, whether or not there is a checkout."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from keyphrasekit.store.files import BUNDLED, LARGE_MODELS, bundled, visible_files


def own_wheel() -> tuple[str, bytes]:
    """Its file name and content. The same files always give the same bytes, so a repeated push changes nothing.

    It lacks the large models. A repository keeps every wheel that it was ever sent, and would soon be full.
    """
    installed = distribution("keyphrasekit")
    stem = f"keyphrasekit-{installed.version}"
    folders = {"keyphrasekit": Path(__file__).resolve().parents[1]}
    folders |= {f"keyphrasekit/_bundled/{name}": bundled(name) for name in BUNDLED if name not in LARGE_MODELS}
    files = {
        f"{target}/{name}": (folder / name).read_bytes()
        for target, folder in folders.items()
        for name in visible_files(folder)
        if "__pycache__" not in name and not name.startswith("_bundled/")
    }
    files |= {target: path.read_bytes() for target, path in folders.items() if path.is_file()}
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join([*(_record_line(*pair) for pair in files.items()), f"{record},,\n"]).encode()

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_STORED if name.endswith("tensors") else zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", buffer.getvalue()


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"
