"""`datasets` builders for the paper's two training sets."""

import random
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import datasets

from keyphrasekit.errors import InputError, check_choice, check_count, check_share
from keyphrasekit.generation.corpus import count_title_phrases, read_splits, title_statistics
from keyphrasekit.generation.data_files import file_patterns
from keyphrasekit.generation.labels import ORDERS, labelled_example
from keyphrasekit.generation.objectives import OBJECTIVES, other_pairs
from keyphrasekit.generation.progress import in_batches
from keyphrasekit.generation.pseudo_labels import mine, title_phrases
from keyphrasekit.runtime.embeddings import Embed, load_embedder
from keyphrasekit.sources.beams.forms import FORMS, write_target
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.text.identity import fingerprint
from keyphrasekit.text.parts_of_speech import TAGGERS

Rows = Iterator[tuple[str, dict[str, Any]]]
_LISTS = ("title_present", "body_present", "title_absent", "body_absent")


@dataclass(eq=False)
class _CorpusConfig(datasets.BuilderConfig):
    """Settings live here, and not on the builder, because only a config's fields reach the cache key."""

    form: str = "natural"
    tagger: str = "hanta"
    seed: int = 1
    validation_size: int | None = None
    fields: dict[str, str] | None = None
    max_chars: int = MAX_CHARS

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("form", self.form, FORMS)
        check_choice("tagger", self.tagger, TAGGERS)
        if self.validation_size is not None:
            check_count("validation_size", self.validation_size)
        if not self.data_files or "train" not in self.data_files or set(self.data_files) - {"train", "validation"}:
            raise InputError("data_files must be your files, or {'train': files, 'validation': files}")


@dataclass(eq=False)
class TPGConfig(_CorpusConfig):
    """See `docs/training.md` for each setting."""

    name: str = "tpg"
    embedder: str = "sentence-transformers/all-mpnet-base-v2"
    min_absent: int = 1
    subphrases: bool = True
    objective: str = "tpg"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("min_absent", self.min_absent, least=0)
        check_choice("objective", self.objective, OBJECTIVES)


@dataclass(eq=False)
class LRFTConfig(_CorpusConfig):
    """See `docs/training.md` for each setting."""

    name: str = "lrft"
    size: int = 5000
    order: str = "pres-abs"
    masked_copies: float = 0.0
    absent_share: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("size", self.size)
        check_share("masked_copies", self.masked_copies)
        check_share("absent_share", self.absent_share)
        check_choice("order", self.order, ORDERS)


def _features(*lists: str) -> datasets.Features:
    string = datasets.Value("string")
    return datasets.Features(
        {"id": string, "source": string, "target": string} | dict.fromkeys(lists, datasets.List(string))
    )


def _split_generators() -> list[datasets.SplitGenerator]:
    return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in ("train", "validation")]


def _labelled_validation(documents: Sequence[Document], size: int | None) -> list[Document]:
    """LRFT's validation documents. They follow from the corpus alone, so that TPG can keep them out too."""
    labelled = sorted((document for document in documents if document.keyphrases), key=fingerprint)
    return labelled[: size or max(1, min(2000, max(len(labelled) // 5, len(labelled) - 5000)))]


def _training_part(documents: Sequence[Document], validation: Sequence[Document], wanted: str) -> list[Document]:
    held_out = {document.id for document in validation}
    train = [document for document in documents if document.id not in held_out]
    if not train:
        raise InputError(f"{len(documents):,} distinct documents have {wanted}: too few for validation and training")
    return train


class _CorpusBuilder(datasets.GeneratorBasedBuilder):
    """Its `data_files` may also be a `Dataset`, a DataFrame or a folder from `save_to_disk`."""

    def __init__(self, *arguments: Any, data_files: Any = None, **options: Any) -> None:
        scratch = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        super().__init__(*arguments, data_files=file_patterns(data_files, Path(scratch)), **options)


class TPGBuilder(_CorpusBuilder):
    """Masked bodies with pseudo labels mined from their titles. Needs no keyphrases."""

    VERSION = datasets.Version("2.0.0")
    BUILDER_CONFIG_CLASS = TPGConfig
    progress: Path | None = None  # a file that keeps the slow steps' results, for another attempt

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """The paper's Table 1 for the corpus, before the filter on absent phrases."""
        return title_statistics(list(self._title_counts.values()))

    @cached_property
    def _corpus(self) -> tuple[list[Document], list[Document]]:
        return read_splits(self.config.data_files, self.config.fields, False, self.config.max_chars)

    @cached_property
    def _title_counts(self) -> dict[object, tuple[int, int]]:
        whole = [d for documents in self._corpus for d in documents if d.title.strip() and d.text.strip()]
        if not whole:
            raise InputError("no document has both a title and a text, and TPG mines its labels from titles")
        counts = count_title_phrases(whole, self.config.tagger, self.config.form, self.progress)
        return {document.id: count for document, count in zip(whole, counts, strict=True)}

    @cached_property
    def documents(self) -> dict[str, list[Document]]:
        """Each split's documents. Those that LRFT would validate on are validation documents here too."""
        config = self.config
        usable = {name for name, (_, absent) in self._title_counts.items() if absent >= config.min_absent}
        train, validation = ([d for d in documents if d.id in usable] for documents in self._corpus)
        if not validation:
            reserved = {document.id for document in _labelled_validation(self._corpus[0], config.validation_size)}
            order = random.Random(config.seed).sample(train, len(train))
            order.sort(key=lambda document: (document.id not in reserved, bool(document.keyphrases)))
            size = config.validation_size or max(1, round(0.08 * len(train)))  # the paper's share
            validation = order[: max(size, len(reserved & usable))]
            train = random.Random(config.seed).sample(train, len(train))
        wanted = f"{config.min_absent} or more title phrases that are absent from the text"
        return {"train": _training_part(train, validation, wanted), "validation": validation}

    @cached_property
    def _embed(self) -> Embed:
        return load_embedder(self.config.embedder)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=_features(*_LISTS))

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # A mistake found while rows are generated would be wrapped and hidden.
        _ = self.documents, self.config.objective in ("tpg", "bank") and self._embed
        return _split_generators()

    def _generate_examples(self, split: str) -> Rows:
        config = self.config
        documents = self.documents[split]
        if config.objective != "tpg":
            pairs = other_pairs(config.objective, documents, config.form, config.tagger, lambda: self._embed)
            for document, (source, target) in zip(documents, pairs, strict=True):
                yield (
                    str(document.id),
                    {"id": document.id, "source": source, "target": target} | {n: [] for n in _LISTS},
                )
            return

        def label(batch: Sequence[Document]) -> list[dict[str, Any]]:
            titles = [title_phrases(document, config.tagger, config.form) for document in batch]
            labels = mine(titles, self._embed, config.form, config.tagger, config.subphrases)
            return [{"target": found.target, **vars(found)} for found in labels]

        settings = (config.form, config.tagger, config.subphrases, config.embedder)
        rows = in_batches(label, documents, f"Mining {split} labels", settings, self.progress)
        for document, row in zip(documents, rows, strict=True):
            yield str(document.id), {"id": document.id, **row}


class LRFTBuilder(_CorpusBuilder):
    """One seeded sample of labelled documents. The validation documents are the same for every size and seed."""

    VERSION = datasets.Version("2.0.0")
    BUILDER_CONFIG_CLASS = LRFTConfig

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """The paper's Table 1 for the labelled documents."""
        documents = [document for split in self._corpus for document in split]
        return title_statistics(count_title_phrases(documents, self.config.tagger, self.config.form))

    @property
    def available(self) -> int:
        """How many documents the sample is drawn from."""
        return len(self._corpus[0])

    @cached_property
    def _corpus(self) -> tuple[list[Document], list[Document]]:
        train, validation = read_splits(self.config.data_files, self.config.fields, True, self.config.max_chars)
        validation = validation or _labelled_validation(train, self.config.validation_size)
        return _training_part(train, validation, "keyphrases"), validation

    @cached_property
    def documents(self) -> dict[str, list[Document]]:
        """Each split's documents."""
        train, validation = self._corpus
        sample = random.Random(self.config.seed).sample(train, len(train))[: self.config.size]
        return {"train": sample, "validation": validation}

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=_features("present", "absent"))

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        _ = self._corpus  # a mistake found while rows are generated would be wrapped and hidden
        return _split_generators()

    def _generate_examples(self, split: str) -> Rows:
        config = self.config
        documents = self.documents[split]
        copied = round(config.masked_copies * len(documents)) if split == "train" else 0
        absent_share = config.absent_share if split == "train" else 0
        for position, document in enumerate(documents):
            examples = {str(document.id): labelled_example(document, config.form)}
            if position < copied and examples[str(document.id)].present:
                masking = random.Random(f"{config.seed}:{document.id}")
                examples[f"{document.id}#masked"] = labelled_example(document, config.form, masking)
            for name, whole in examples.items():
                example = whole.absent_only() if random.Random(f"absent:{name}").random() < absent_share else whole
                target = write_target(example.ordered(config.order, seed=name))
                yield name, {"id": name, "target": target, **vars(example)}
