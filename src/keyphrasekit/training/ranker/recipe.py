"""Give a generator a ranker, from a recipe. `docs/ranker.md` lists the keys."""

import hashlib
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.pages import cards
from keyphrasekit.ranking.configuration import FOLDER, RankerConfig
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import REPORT, bundled, describe, fetch
from keyphrasekit.store.folders import copy_files
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import without_repeats
from keyphrasekit.training.checkpoints import check_plan, write_json
from keyphrasekit.training.generator.stages import training_record
from keyphrasekit.training.output import GENERATOR, OutputFolder
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.assembly import assemble
from keyphrasekit.training.ranker.journal import BeamJournal
from keyphrasekit.training.recipes import Run

Files = Annotated[list[str], Field(min_length=1)]
_TASK = "keyphrase-generation"
_SHOWN = ("present_f1@5", "present_f1@M", "absent_f1@5", "absent_f1@M")


class RankerRecipe(Run):
    """Without `generator` or `spans`, the shipped ones serve."""

    format_version: Literal[1] = 1
    generator: str | None = None
    spans: str | None = None
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedder_revision: str | None = None
    bank: Files
    ranker: Files
    validation: Files
    beams: Annotated[list[PositiveInt], Field(min_length=1)] = [8, 20, 8, 4]
    num_beams: PositiveInt = 4
    max_new_tokens: PositiveInt | None = None
    absent_beams: NonNegativeInt = 8
    seed: int = 1


def run_ranker_recipe(recipe: RankerRecipe, overwrite: bool = False) -> dict[str, Any]:
    """Run what is left of the recipe, export the result to `recipe.output`, and return its validation scores."""
    work = recipe.checkpoint_folder
    output = OutputFolder(Path(recipe.output), work, GENERATOR, "ranker", overwrite)
    output.check(resumes=(work / FOLDER).is_dir())
    runtime = Runtime.choose()
    generator = Generator(fetch(recipe.generator or bundled("models/generator")), runtime)
    spans = SpanModel(Path(recipe.spans or bundled("models/aeke") / "encoders/minilm"), runtime)
    trained_on = training_record(generator.folder).including(hashes=spans.corpus.documents)
    bank, unseen, validation = _read(recipe, trained_on)
    name = describe(recipe.embedder, recipe.embedder_revision)
    plan = {
        "generator": [generator.weights.digest, ascii(generator.settings.search)],
        "spans": spans.weights.digest,
        "embedder": name,
        "bank": hashlib.sha256(ascii(bank).encode()).hexdigest(),
    }
    check_plan(work, plan)
    write_json(work / "plan.json", plan)
    if not (work / FOLDER).is_dir():
        one_pass = spans.settings.projection and spans.settings.base_model == name["name"]
        settings = RankerConfig(name, "spans" if one_pass else "embedder", features=[])
        embedder = MeanEmbedder(Weights(fetch(recipe.embedder, name["revision"])), runtime)
        assemble(work / FOLDER, settings, spans, embedder, bank)

    ranker = Ranker(work / FOLDER, runtime)
    absent_beams = recipe.absent_beams if generator.settings.writes_absent else 0
    ranker.settings = replace(
        ranker.settings,
        num_beams=0 if absent_beams else recipe.num_beams,
        max_new_tokens=recipe.max_new_tokens,
        absent_beams=absent_beams,
    )
    journal = BeamJournal(work / "beams.jsonl", generator.folder, ranker)
    ranker.network = fitting.learn(journal.mixed_features(unseen, recipe.beams), unseen, recipe.seed)
    lists = fitting.tune(ranker, journal.features(validation, "Validation"), validation)
    fitting.save(ranker)
    trained_on.including([*bank, *unseen]).save(ranker.folder)
    scores = fitting.headline(lists, validation, ranker.settings)

    bases = [generator.settings.base_models["generator"]]
    index = [cards.Result("validation", key, scores[key], scores["signature"]) for key in _SHOWN]
    text = cards.card(
        "ranker_card.md",
        cards.model_metadata(_TASK, bases, generator.relation, recipe.card.license, index),
        task=_TASK,
        recipe=recipe,
        generator=generator,
        ranker=ranker,
        sizes={"bank": len(bank), "ranker": len(unseen), "validation": len(validation)},
        scores=scores,
        bands=fitting.calibration(lists, validation),
    )
    with output.writing() as folder:
        copy_files(generator.folder, folder, without=[FOLDER, REPORT])
        copy_files(ranker.folder, folder / FOLDER)
        write_text(folder / "README.md", text)
    if hub := recipe.destination:
        hub.push(output.path.resolve())
    return scores


def _read(recipe: RankerRecipe, trained_on: CorpusRecord) -> list[list[Document]]:
    """The three lists. No document is in two, and the last two hold none that BART or the span model trained on."""
    keys = ("bank", "ranker", "validation")
    given = [[d for d in read_documents(getattr(recipe, key), labelled=True) if d.keyphrases] for key in keys]
    bank, ranker, validation = given
    bank, validation, ranker = without_repeats([bank, validation, ranker])
    lists = [bank, *([d for d in documents if d not in trained_on] for documents in (ranker, validation))]
    for key, documents, kept in zip(keys, given, lists, strict=True):
        if not kept:
            raise InputError(f"{key}: no document has keyphrases and is new to the models and to the other lists")
        if len(kept) < len(documents):
            warnings.warn(f"{key}: left out {len(documents) - len(kept):,} documents that are in use", stacklevel=2)
    return lists
