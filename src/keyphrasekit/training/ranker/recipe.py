"""Give a generator a ranker, from a recipe. `docs/ranker.md` lists the keys."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.pages import cards
from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.conversion import weights_digest
from keyphrasekit.runtime.devices import usable_device
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.spans.corpus_record import fingerprint
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.training.checkpoints import check_plan, write_json
from keyphrasekit.store.files import bundled, describe, fetch
from keyphrasekit.store.folders import copy_files, replacing
from keyphrasekit.text.document import Document
from keyphrasekit.training.generator.export import REPLACED, check_output
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.journal import Journal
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
    seed: int = 1


def run_ranker_recipe(recipe: RankerRecipe, overwrite: bool = False) -> dict[str, Any]:
    """Run what is left of the recipe, export the result to `recipe.output`, and return its validation scores."""
    output, work = Path(recipe.output).resolve(), recipe.checkpoint_folder
    check_output(recipe, overwrite, resumes=(work / FOLDER).is_dir())
    generator = KeyphraseGenerator(recipe.generator or bundled("models/generator")).to(usable_device())
    spans = Encoder(Path(recipe.spans or bundled("models/aeke") / "encoders/minilm"))
    bank, unseen, validation = _read(recipe, spans)
    name = describe(recipe.embedder, recipe.embedder_revision)
    plan = {
        "generator": [weights_digest(generator, ()), ascii(generator.settings.search)],
        "spans": spans.digest,
        "embedder": name,
        "bank": hashlib.sha256(ascii(bank).encode()).hexdigest(),
    }
    check_plan(work, plan)
    write_json(work / "plan.json", plan)
    if not (work / FOLDER).is_dir():
        embedder = MeanEmbedder(fetch(recipe.embedder, name["revision"]), generator.device)
        fitting.assemble(work / FOLDER, spans.folder, embedder, name, bank)

    ranker = Ranker(work / FOLDER, generator.device)
    ranker.settings = replace(ranker.settings, num_beams=recipe.num_beams, max_new_tokens=recipe.max_new_tokens)
    journal = Journal(work / "beams.jsonl", generator, ranker.bank.phrases)
    # With several widths the network learns to allow for the width, so `num_beams` can change in use.
    shares = [(unseen[n :: len(recipe.beams)], width) for n, width in enumerate(recipe.beams)]
    dossiers = [d for own, width in shares for d in fitting.examine_all(ranker, journal, own, f"{width} beams", width)]
    network = fitting.learn(dossiers, [document for own, _ in shares for document in own], recipe.seed)
    lists = fitting.tune(ranker, network, fitting.examine_all(ranker, journal, validation, "Validation"), validation)
    ranker.remember([*bank, *unseen], spans.corpus)
    scores = fitting.headline(lists, validation, ranker.settings)

    sizes = len(bank), len(unseen), len(validation)
    text = _card(recipe, generator, ranker, sizes, scores, fitting.calibration(lists, validation))
    with replacing(output, stale=REPLACED) as folder:
        copy_files(generator.folder, folder, without=[FOLDER, "report.html"])
        copy_files(ranker.folder, folder / FOLDER)
        (folder / "README.md").write_text(text, encoding="utf-8")
    if hub := recipe.destination:
        hub.push(output)
    return scores


def _read(recipe: RankerRecipe, spans: Encoder) -> list[list[Document]]:
    """The three lists, where no document is in two, and the last two hold none that the span model was trained on."""
    lists, taken = [], set()
    for key in ("bank", "ranker", "validation"):
        documents = [d for d in read_documents(getattr(recipe, key), labelled=True) if d.keyphrases]
        kept = [d for d in documents if key == "bank" or not (fingerprint(d) in taken or d in spans.corpus)]
        if not kept:
            raise InputError(f"{key}: no document has keyphrases and is new to the bank, the span model and the ranker")
        if len(kept) < len(documents):
            warnings.warn(f"{key}: left out {len(documents) - len(kept):,} documents that are in use", stacklevel=2)
        taken |= set(map(fingerprint, kept))
        lists.append(kept)
    return lists


def _card(
    recipe: RankerRecipe,
    generator: KeyphraseGenerator,
    ranker: Ranker,
    sizes: Sequence[int],
    scores: Mapping[str, Any],
    bands: Sequence[tuple[str, int, float]],
) -> str:
    settings, spans = ranker.settings, ranker.spans.settings
    bases = [generator.settings.base_models["generator"], settings.embedder]
    index = [cards.Result("validation", key, scores[key], scores["signature"]) for key in _SHOWN]
    metadata = cards.model_metadata(_TASK, [str(b["name"]) for b in bases if b["revision"]], recipe.card.license, index)
    sections = [
        "# Keyphrase generator",
        f"Present and absent keyphrases of English text. It draws on {cards.escape(bases[0]['name'])}'s beams, "
        f"a span model on {cards.escape(spans.base_model)}, and a bank of {len(ranker.bank.phrases):,} keyphrases from "
        f"{sizes[0]:,} documents. A small network, fitted on {sizes[1]:,} other documents, gives each a probability.",
        cards.usage(_TASK),
        "## Data",
        cards.escape(recipe.card.data),
        "## Terms",
        cards.escape(recipe.card.terms),
        "## Scores",
        f"On {sizes[2]:,} validation documents, with default options. The cuts ({settings.cut} for present "
        f"phrases, {settings.absent_cut} for absent ones) were tuned on the same documents, so F1@M is a little high.",
        cards.table(
            [key.replace("_f1", " F1").title() for key in _SHOWN], [[f"{100 * scores[k]:.1f}" for k in _SHOWN]]
        ),
        f"Signature: `{scores['signature']}`",
        cards.table(["Score", "Phrases", "Share that is gold"], [(b, f"{n:,}", f"{s:.0%}") for b, n, s in bands]),
        "## Limits",
        "A score is the chance that a labeller like those of the training data chose the phrase. On other subjects it "
        "only ranks. The bank holds keyphrases, their counts and embeddings, and up to 48 stems or pairs of stems from "
        "each document, in no order. `words.json` lists the words that two or more of BART's training documents hold.",
        "## Training",
        cards.section(generator.folder, "Training"),
        cards.recipe_section(recipe.shareable(), "The ranker's recipe"),
        "## Recipe",
        cards.section(generator.folder, "Recipe"),
    ]
    return cards.card(metadata, sections)
