"""The stages that train: BART on pseudo labels and then on real ones, and the span model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import datasets
from safetensors import safe_open

from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.errors import InputError
from keyphrasekit.generation.labels import labelled_example
from keyphrasekit.generation.matching import label_index
from keyphrasekit.generation.pseudo_labels import MAX_WORDS, mine, title_phrases
from keyphrasekit.generation.salient_spans import salient_spans
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.sources.beams.forms import write_target
from keyphrasekit.sources.beams.generator import WORDS_FILE, Generator
from keyphrasekit.sources.spans.model import WEIGHTS_FILE, SpanModel
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.text.noun_phrases import noun_phrases
from keyphrasekit.training.adapt.collection import Parts
from keyphrasekit.training.adapt.plan import BATCH, Rates, Schedule
from keyphrasekit.training.checkpoints import read_json, write_json
from keyphrasekit.training.encoder.recipe import EncoderRecipe, HeadTraining, Source
from keyphrasekit.training.encoder.trainer import train_encoders
from keyphrasekit.training.generator.export import known_words, save_weights
from keyphrasekit.training.generator.recipe import Lora, Recipe, Stage, Training
from keyphrasekit.training.generator.stages import prepare_stages, training_record
from keyphrasekit.training.generator.trainer import train_stages

Row = dict[str, str]
_CHECKPOINT_SECONDS = 120
_BANK_WEIGHT = 0.05  # or the vector that searches the bank would drift
_MINING_BATCH = 256
_WORD_DOCUMENTS = 2_000


def bart_settings(generator: Generator, seed: int) -> Training:
    """How to train the generator further: its adapter if it has one, and else all of it."""
    settings = generator.settings
    base = generator.weights.base
    return Training(
        base_model=base[0] if base else str(generator.folder),
        base_revision=base[1] if base else None,
        start=str(generator.folder),
        form="paper" if settings.text_form == "paper" else "natural",
        paradigm="one2set" if settings.slots else "one2seq",
        lora=Lora() if base else None,
        lowercase_targets=True,
        dropout=0,
        max_source_tokens=settings.max_source_tokens,
        max_target_tokens=min(96, settings.max_source_tokens),
        seed=seed,
    )


def pseudo_rows(documents: Sequence[Document], embed: Embed, form: str) -> list[Row]:
    """TPG's rows, or salient spans where there is no title."""
    titled = [document for document in documents if document.title.strip() and document.text.strip()]
    rows = []
    for start in range(0, len(titled), _MINING_BATCH):
        labels = mine([title_phrases(d, form=form) for d in titled[start : start + _MINING_BATCH]], embed, form)
        rows += [{"source": label.source, "target": label.target} for label in labels]
    others = [document for document in documents if not (document.title.strip() and document.text.strip())]
    return [
        row for row in (*rows, *(salient.row(form) for salient in salient_spans(others, form=form))) if row["target"]
    ]


def labelled_rows(documents: Sequence[Document], form: str, absent: bool = False) -> list[Row]:
    """LRFT's rows. For a model that is asked for `absent` phrases, two in three teach that."""
    examples = [labelled_example(document, form) for document in documents]
    examples = [example.absent_only() if absent and n % 3 else example for n, example in enumerate(examples)]
    return [
        {"source": example.source, "target": write_target(example.present + example.absent)} for example in examples
    ]


def mined_labels(documents: Sequence[Document]) -> list[Document]:
    """The documents, model-labelled for a bank with their titles' noun phrases, or else with salient spans."""
    untitled = iter(salient_spans([document for document in documents if not document.title.strip()]))

    def phrases(document: Document) -> list[str]:
        if not document.title.strip():
            return next(untitled).phrases
        return [p.text for p in noun_phrases(Analysis(Document(title=document.title))) if len(p.words) <= MAX_WORDS]

    return [replace(document, keyphrases=tuple((p,) for p in phrases(document))) for document in documents]


def train_bart(
    generator: Generator, ranker: Ranker, parts: Parts, plan: Schedule, rates: Rates, seed: int, work: Path
) -> Path:
    """Train what is left of TPG and LRFT, and give a generator's folder with the result."""
    folder = work / "generator"
    settings = bart_settings(generator, seed)
    if (folder / WORDS_FILE).is_file():
        return folder
    everything = parts.unlabelled + parts.labelled
    if not (work / "tpg.json").is_file():
        write_json(work / "tpg.json", pseudo_rows(everything[: plan.tpg], ranker.embedder, settings.form))
    rows = {
        "tpg": read_json(work / "tpg.json"),
        "lrft": labelled_rows(parts.labelled[: plan.lrft], settings.form, bool(ranker.settings.absent_beams)),
    }
    if not rows["tpg"]:
        raise InputError("no phrase could be mined from the documents: do they hold English text?")
    # TPG is gentler than in a first training, since the model has real labels to forget.
    rate = {"tpg": 1e-4, "lrft": 5e-4} if settings.lora else {"tpg": 1e-5, "lrft": 3e-5}
    steps = {"tpg": math.ceil(len(rows["tpg"]) / BATCH), "lrft": math.ceil(plan.lrft / BATCH)}
    stages = {
        name: Stage(
            dataset="",
            config=name,
            learning_rate=rate[name],
            batch_size=BATCH,
            max_steps=steps[name],
            checkpoint_steps=min(steps[name], math.ceil(_CHECKPOINT_SECONDS / (BATCH * rates.bart))),
        )
        for name in rows
        if rows[name]
    }
    recipe = Recipe(
        **dict(settings), stages=stages, output=str(folder), checkpoints=str(work / "bart"), precision="fp32"
    )

    def load(stage: Stage, form: str) -> datasets.DatasetDict:
        """Labels are too few to spare, so the loss is watched on training rows, and the last weights mostly win."""
        train = datasets.Dataset.from_list(rows[str(stage.config)])
        return datasets.DatasetDict(train=train, validation=train.select(range(min(BATCH, len(train)))))

    best, _ = train_stages(recipe, prepare_stages(recipe, load))
    folder.mkdir(exist_ok=True)
    save_weights(recipe, best, folder)
    generator.settings.write(folder)
    training_record(generator.folder).including(everything[: plan.tpg] + parts.labelled[: plan.lrft]).save(folder)
    documents = map(Analysis, (parts.labelled + parts.unlabelled)[:_WORD_DOCUMENTS])
    write_json(folder / WORDS_FILE, known_words(documents, generator.folder))
    return folder


def bank_weight(ranker: Ranker) -> float:
    """The weight of the loss that keeps the span model searching the bank, if it does that."""
    return _BANK_WEIGHT if ranker.settings.document_vector == "spans" else 0


def span_settings(spans: SpanModel, bank_weight: float = 0) -> EncoderRecipe:
    """How to train a span model further. Word embeddings that its folder leaves out stay frozen."""
    with safe_open(spans.folder / WEIGHTS_FILE, "pt") as file:
        frozen = not any("word_embeddings" in name for name in list(file.keys()))
    return EncoderRecipe(
        **{key: value for key, value in vars(spans.settings).items() if key in EncoderRecipe.model_fields},
        start=str(spans.folder),
        freeze_embeddings=frozen,
        bank_weight=bank_weight,
        dropout=0,
        learning_rate=1e-4,
        batch_size=BATCH,
    )


def train_spans(
    spans: SpanModel, labelled: Sequence[Document], count: int, rate: float, seed: int, work: Path, bank: float = 0
) -> Path:
    """Train what is left of a span model, and give its folder.

    Args:
        spans: The model to start from.
        labelled: The documents to learn from.
        count: How many to take, where each pass counts.
        rate: The seconds that one takes.
        seed: For their order.
        work: The run's checkpoints.
        bank: The `bank_weight`.
    """
    documents = [replace(d, text=d.text[: MAX_CHARS // 2], title=d.title[: MAX_CHARS // 2]) for d in labelled[:count]]
    if not any(label_index(Analysis(d)).find(label) for d in documents for label in d.labels):
        return spans.folder
    write_table(
        work / "spans.jsonl", [{"title": d.title, "text": d.text, "keyphrases": d.keyphrases} for d in documents]
    )
    steps = math.ceil(_CHECKPOINT_SECONDS / (BATCH * rate))
    encoder = span_settings(spans, bank).model_copy(
        update={"epochs": count // len(documents), "checkpoint_steps": steps}
    )
    data = {"own": Source(files=[str(work / "spans.jsonl")])}
    return train_encoders(HeadTraining(data=data, encoders={"spans": encoder}, seed=seed), work)["spans"]
