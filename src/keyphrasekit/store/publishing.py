"""Send an upload to the Hub as one commit, so that a failed push leaves the repository as it was."""

import logging
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import disable_progress_bars, validate_repo_id  # type: ignore[attr-defined]

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.store.files import REPORT
from keyphrasekit.store.standalone import EDITABLE, MARK
from keyphrasekit.store.uploads import Upload, holds_other_work, pack, pack_checkpoint


@dataclass(frozen=True)
class Destination:
    """A repository. With `private=None`, each kind of upload has its own default."""

    repo_id: str
    private: bool | None = None
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.repo_id)
        except HFValidationError:
            raise InputError(
                f"{self.repo_id!r} is not a Hub id: use letters, digits, - _ and . in OWNER/NAME"
            ) from None
        if "/" not in self.repo_id:
            raise InputError(f"{self.repo_id!r} needs an owner: write OWNER/NAME")
        if not isinstance(self.private, bool | None):
            raise InputError(f"private must be True or False, not {self.private!r}")

    def is_private(self, upload: Upload) -> bool:
        """Whether the upload must stay out of public view."""
        return upload.private if self.private is None else self.private

    def push(self, folder: str | Path, message: str | None = None) -> str:
        """Publish a folder, and give its address."""
        return self.send(pack(folder, self.repo_id), message)

    def send(self, upload: Upload, message: str | None = None) -> str:
        """Create the repository if need be, commit the upload, and give its address."""
        if not (self.token or get_token()):
            raise InputError("there is no Hugging Face token: run `hf auth login`, or set HF_TOKEN, with write access")
        api = HfApi(token=self.token)
        repo = self.repo_id
        kind = upload.repo_type
        private = self.is_private(upload)
        with self._one_line():
            url = api.create_repo(repo, repo_type=kind, private=private, exist_ok=True, space_sdk=upload.sdk)
            info: Any = api.repo_info(repo, repo_type=kind)
            if private and info.private is False:  # creating changes nothing about a repository that exists
                raise InputError(
                    f"{repo} is public, and this {upload.kind} would go up private: "
                    "pass --public (private=False) to publish it there, or choose another name"
                )
            if info.private and self.private is False:
                warnings.warn(f"{repo} was private, and stays so: change that in its settings", stacklevel=2)
            remote = [file.rfilename for file in info.siblings or ()]
            if holds_other_work(remote):
                raise InputError(f"{repo} holds work that keyphrasekit did not push; choose another name")
            stale = upload.stale(remote)
            stock = (name for name in EDITABLE if upload.kind == "model" and isinstance(upload.files.get(name), bytes))
            kept = [name for name in stock if name in remote and self._is_edited(api, name)]
            operations: list[Any] = [CommitOperationAdd(*pair) for pair in upload.files.items() if pair[0] not in kept]
            operations += map(CommitOperationDelete, stale)
            if operations:
                message = message or f"Upload the {upload.kind}"
                api.create_commit(repo, operations, repo_type=kind, commit_message=message)
        if any(name.endswith(REPORT) for name in stale):
            warnings.warn(
                f"deleted an earlier {REPORT}, which may quote your documents. It stays in the history of {repo} "
                "until you squash that with huggingface_hub.super_squash_history",
                stacklevel=2,
            )
        return str(url)

    def open_for_training(self) -> None:
        """Create the repository, so that a missing token shows before hours of work."""
        self.send(Upload("model", "model", {}, (), private=True))

    def push_checkpoint(self, name: str, step: int, save: Callable[[Path], None]) -> None:
        """Send what `save` writes. A failure is only a warning, since the training is worth more than the copy."""
        with tempfile.TemporaryDirectory() as folder:
            save(Path(folder))
            try:
                self.send(pack_checkpoint(Path(folder), name), f"Checkpoint of {name} at step {step}")
            except InputError as error:
                warnings.warn(f"step {step} of {name} was not pushed, and training goes on: {error}", stacklevel=2)

    def _is_edited(self, api: HfApi, name: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            return not Path(api.hf_hub_download(self.repo_id, name, local_dir=folder)).read_bytes().startswith(MARK)

    @contextmanager
    def _one_line(self) -> Iterator[None]:
        """Also without the client's own line for each retry, and with its progress bars only on a terminal."""
        client = logging.getLogger("huggingface_hub")
        level = client.level
        client.setLevel(logging.ERROR)
        try:
            with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                yield
        except InputError:
            raise
        except Exception as error:  # the client raises its HTTP library's errors, and wraps some in RuntimeError
            raise InputError(f"cannot push to {self.repo_id}: {_reason(error)}") from error
        finally:
            client.setLevel(level)


def _reason(error: BaseException) -> str:
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    status = getattr(getattr(error, "response", None), "status_code", None)
    said = getattr(error, "server_message", None)
    detail = f"{status}: {first_line(Exception(said))}" if said else status
    if status == 401:
        return f"the Hub refused the token ({detail}); run `hf auth login`, or set HF_TOKEN"
    if status == 403:
        return f"the token may not write there ({detail}); check the owner's name and the token's rights"
    if status == 402:
        return f"the owner's plan does not cover this ({detail}); a Gradio Space, or more storage, needs a paid plan"
    if status:
        may_pass = status >= 500 or status in (408, 409, 412, 429)
        return f"the Hub answered {detail}" + ("; it is safe to run the command again" if may_pass else "")
    if isinstance(error, OSError) or type(error).__module__.startswith("http"):
        return f"the connection failed ({first_line(error)}); it is safe to run the command again"
    return _reason(error.__cause__) if error.__cause__ else " ".join(str(error).split())
