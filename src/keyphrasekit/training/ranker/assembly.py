"""Put a ranker's span model and bank in a folder, ready for its network to be fitted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from keyphrasekit.errors import InputError
from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.sources.bank import Bank
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.store.folders import copy_files
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.bank.building import build_bank
from keyphrasekit.training.bank.joining import join_banks
from keyphrasekit.training.bank.mapping import MOST_DOCUMENTS, fit_mapping


def assemble(
    folder: Path,
    settings: RankerConfig,
    spans: SpanModel,
    embedder: MeanEmbedder,
    documents: Sequence[Document],
    earlier: Bank | None = None,
) -> None:
    """Write the folder, whole or not at all. The bank takes in the `earlier` one, and keeps its map."""
    bank = build_bank(documents, embedder, earlier.basis if earlier else None)
    if not bank.phrases:
        raise InputError(f"the bank's {len(documents):,} documents have no keyphrase to put in it")
    with atomic_write(folder) as draft:
        copy_files(spans.folder, draft / "spans")
        if not settings.embedder["revision"]:
            copy_files(embedder.weights.folder, draft / "embedder")
        settings.write(draft)
        if earlier:
            bank = join_banks(earlier, bank)
        else:
            ranker = Ranker(draft, spans.runtime)
            rows = np.random.default_rng(0).permutation(len(documents))[:MOST_DOCUMENTS]
            progress = tqdm(rows, "Fitting the bank's map", unit="doc", disable=None)
            vectors = np.array([ranker.document_vector(Analysis(documents[row])) for row in progress])
            bank = fit_mapping(bank, rows, vectors)
        bank.save(draft)
