"""A saved ensemble's parts, which load on first use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from keyphrasekit.ensemble.configuration import EnsembleConfig, Member
from keyphrasekit.ensemble.diagnosis import Diagnosis
from keyphrasekit.ensemble.learner_set import LearnerSet, built_in_learner
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.ensemble.user_learners import Entry, approval, function_learner, generator_learner, open_learner
from keyphrasekit.ensemble.weighing import Weigher
from keyphrasekit.errors import InputError, suggestion
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.learners.light import FILE, LightExtractor
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.files import fetch
from keyphrasekit.text.genre import Genre


class Ensemble:
    """An ensemble's folder.

    Args:
        folder: Where its files are.
        runtime: What its encoders and generators run on.
        learners: Supplies the learners that a user brought, written as for `--learner`.
        hub: The Hub client's `token` and `cache_dir`, for the base models.
    """

    def __init__(self, folder: Path, runtime: Runtime, learners: Sequence[str] = (), **hub: Any) -> None:
        self.folder = folder
        self.runtime = runtime
        self.settings = EnsembleConfig.read(folder)
        self.learners = [member.name for member in self.settings.members]
        self._hub = hub
        self._supplied = {entry.member.name: entry for entry in (open_learner(given, runtime) for given in learners)}
        known = [member.name for member in self.settings.members if not member.is_built_in]
        for name in self._supplied.keys() - known:
            advice = suggestion(name, known) if known else "add learners with `keyphrasekit fit-ensemble`"
            raise InputError(f"the ensemble was not fitted with a learner of yours called {name!r}: {advice}")

    @cached_property
    def encoders(self) -> dict[str, SpanModel]:
        """The encoders with their heads."""
        names = self.settings.base_models
        return {name: SpanModel(self._part("encoders", name), self.runtime, **self._hub) for name in names}

    @cached_property
    def light(self) -> LightExtractor:
        """The fast preset's model."""
        if not (self.folder / FILE).is_file():
            raise InputError(f"{self.folder} has no model for preset='fast': use another preset, or fit it again")
        return LightExtractor.load(self.folder)

    @cached_property
    def topic_model(self) -> TopicModel:
        """The topics that abilities are measured in."""
        return TopicModel.load(self.folder)

    @cached_property
    def weigher(self) -> Weigher:
        """The diagnosis and the strategies."""
        diagnosis = Diagnosis.load(self.folder)
        if diagnosis.abilities.shape != (len(self.learners), len(self.topic_model.words)):
            raise InputError(f"the diagnosis in {self.folder} is of other learners or topics than its config lists")
        for name, rule in self.settings.rules.items():
            width = 1 + (len(self.topic_model.words) + len(Genre._fields)) * (name == "adaptive")
            if rule.offsets and list(map(len, rule.offsets)) != [width] * len(self.learners):
                raise InputError(f"{self.folder / 'config.json'} is damaged: the offsets of {name} do not fit")
        return Weigher(self.learners, diagnosis, self.settings.rules, self.settings.neighbours)

    @cached_property
    def learner_set(self) -> LearnerSet:
        """Every learner that was fitted. Without one of them the vote would be another model's, so that is refused."""
        entries = [self._supplied.get(member.name) or self._open(member) for member in self.settings.members]
        embedder = self.settings.embedder
        if embedder and embedder["revision"]:
            return LearnerSet(entries, self.encoders, fetch(str(embedder["name"]), embedder["revision"], **self._hub))
        return LearnerSet(entries, self.encoders, self.folder / "embedder" if embedder else None)

    def _open(self, member: Member) -> Entry:
        name = member.name
        if member.is_built_in:
            return built_in_learner(member, self.folder)
        if member.kind == "generator":
            return generator_learner(name, self._part("generators", name), self.runtime, **self._hub)
        if member.kind == "predictions":
            raise InputError(
                f"the learner {name!r} came from a file, so it needs one for these documents: "
                f"pass learners=['{name}=FILE'] (--learner {name}=FILE)"
            )
        if not approval(member.source).exists():
            given = f"{name}={member.source}"
            raise InputError(
                f"{self.folder} wants to run the function {member.source} on your text. "
                f"If you trust it, pass learners=[{given!r}] (--learner {given})"
            )
        return function_learner(name, member.source)

    def _part(self, kind: str, name: str) -> Path:
        if Path(name).name != name or name == ".." or not (self.folder / kind / name).is_dir():
            raise InputError(f"{self.folder} is incomplete: {kind}/{name} is missing")
        return self.folder / kind / name
