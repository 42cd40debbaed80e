"""A saved ensemble, opened lazily."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from safetensors import SafetensorError
from transformers import AutoConfig, PreTrainedConfig

from keyphrasekit.ensemble.configuration import MODEL_TYPE, EnsembleConfig, Member
from keyphrasekit.ensemble.diagnosis import Diagnosis
from keyphrasekit.ensemble.outside import Entry, approval, function_learner, generator_learner, open_learner
from keyphrasekit.ensemble.panel import Panel, own_learner
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.ensemble.weighing import Weigher
from keyphrasekit.errors import InputError, first_line, suggestion
from keyphrasekit.sources.learners.light import FILE, LightExtractor
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.store.files import bundled, fetch
from keyphrasekit.store.folders import SavedModel


class KeyphraseEnsembleConfig(PreTrainedConfig):
    """Lets `transformers.pipeline` read the folder's config before it hands the folder to us."""

    model_type = MODEL_TYPE


AutoConfig.register(MODEL_TYPE, KeyphraseEnsembleConfig, exist_ok=True)


class KeyphraseEnsemble(SavedModel):
    """The `model` of the extraction pipeline."""

    @cached_property
    def settings(self) -> EnsembleConfig:
        """Its `config.json`."""
        return EnsembleConfig.read(self.folder)

    @cached_property
    def encoders(self) -> dict[str, Encoder]:
        """The encoders, on the device that was chosen."""
        return {
            name: Encoder(self._part("encoders", name), self.device, **self.hub) for name in self.settings.base_models
        }

    @cached_property
    def light(self) -> LightExtractor:
        """The fast preset's model: the folder's own, or else the shipped one."""
        if (self.folder / FILE).is_file():
            return LightExtractor.load(self.folder)
        warnings.warn(f"{self.folder} has no model for preset='fast', so the shipped one is used", stacklevel=2)
        return LightExtractor.load(bundled("models/aeke"))

    @property
    def weigher(self) -> Weigher:
        """The diagnosis and the strategies."""
        return self._fitted[0]

    @property
    def topic_model(self) -> TopicModel:
        """The topics that abilities are measured in."""
        return self._fitted[1]

    def panel(self, given: Iterable[str] = ()) -> Panel:
        """The learners that can run. `given` supplies outside ones, written as for `--learner`."""
        outside = {
            member.name: member for member in self.settings.members if member.kind not in ("unsupervised", "head")
        }
        supplied = {entry.member.name: entry for entry in map(open_learner, given)}
        for name in supplied.keys() - outside.keys():
            advice = suggestion(name, outside) if outside else "add learners with `keyphrasekit fit-ensemble`"
            raise InputError(f"the ensemble was not fitted with an outside learner {name!r}: {advice}")
        entries = (supplied.get(member.name) or self._open(member) for member in self.settings.members)
        return Panel(filter(None, entries), self.encoders, self._embedder())

    def _open(self, member: Member) -> Entry | None:
        if member.kind == "predictions":
            return None
        if member.kind == "generator":
            return generator_learner(member.name, self._part("generators", member.name), self.device, **self.hub)
        if member.kind != "function":
            return own_learner(member, self.encoders)
        if not approval(member.source).exists():
            given = f"{member.name}={member.source}"
            raise InputError(
                f"{self.folder} wants to run the function {member.source} on your text. "
                f"If you trust it, pass learners=[{given!r}] (--learner {given})"
            )
        return function_learner(member.name, member.source)

    def _embedder(self) -> Path | None:
        embedder = self.settings.embedder
        if embedder and embedder["revision"]:
            return fetch(str(embedder["name"]), embedder["revision"], **self.hub)
        return self.folder / "embedder" if embedder else None

    def _part(self, kind: str, name: str) -> Path:
        if Path(name).name != name or name == ".." or not (self.folder / kind / name).is_dir():
            raise InputError(f"{self.folder} is incomplete: {kind}/{name} is missing")
        return self.folder / kind / name

    @cached_property
    def _fitted(self) -> tuple[Weigher, TopicModel]:
        settings = self.settings
        try:
            diagnosis, topic_model = Diagnosis.load(self.folder), TopicModel.load(self.folder)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise InputError(f"{self.folder} is incomplete or damaged: {first_line(error)}") from error
        if diagnosis.abilities.shape != (len(settings.members), len(topic_model.words)):
            raise InputError(f"the diagnosis in {self.folder} is of other learners or topics than its config lists")
        return Weigher([m.name for m in settings.members], diagnosis, settings.rules, settings.neighbours), topic_model
