"""Build a phrase bank from labelled documents."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm

from keyphrasekit.ranking.reading import Text
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.sources.bank import Bank, Floats, sparse_rows, weigh
from keyphrasekit.sources.beams.grounding import is_phrase
from keyphrasekit.text.analysis import Analysis, one_line
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import product_key, stem_key
from keyphrasekit.text.lexicon import Lexicon, learn_words, restore_case
from keyphrasekit.text.presence import Key

_TERMS_KEPT = 48  # of each document
_MOST_PHRASES = 20_000
_OPENING = 130  # words; the embedder reads no more
_SHARPNESS = 16
_SMALL = 2_000  # documents; with fewer, a phrase that was used once is worth keeping


def build_bank(documents: Sequence[Document], embed: Embed) -> Bank:
    """The keyphrases that two or more documents have, or all of them in a small collection."""
    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    labels = []
    for document in documents:
        own = {stem_key(product_key(p)): p for p in map(one_line, document.labels) if len(p) > 1 and is_phrase(p)}
        labels.append(list(own))
        for key, phrase in own.items():
            spellings[key][phrase] += 1
    least = 1 if len(documents) < _SMALL else 2
    keys = sorted((key for key in spellings if spellings[key].total() >= least), key=lambda k: -spellings[k].total())
    places = {key: n for n, key in enumerate(keys[:_MOST_PHRASES])}
    labelled = [{places[key]: 1.0 for key in own if key in places} for own in labels]

    counts, terms, openings = np.zeros((len(places), 3), np.int32), [], []

    def read(document: Document, own: dict[int, float]) -> Analysis:
        text = Text(Analysis(document))
        held = {places[key] for key in map(stem_key, text.ngrams) if key in places}
        for column, rows in enumerate((own, own.keys() - held, held)):
            counts[list(rows), column] += 1
        terms.append(text.terms)
        openings.append(" ".join(text.analysis.words[:_OPENING]))
        return text.analysis

    progress = tqdm(documents, "Building the phrase bank", unit="doc", disable=None)
    names = Lexicon(learn_words(map(read, progress, labelled))).names
    phrases = [_spell(spellings[key], names) for key in places]

    spread = Counter(term for own in terms for term in own)
    columns = {term: n for n, term in enumerate(sorted(t for t, count in spread.items() if count > 1 + 2 * (" " in t)))}
    idf = np.array([math.log((len(documents) + 1) / spread[term]) for term in columns], np.float32)
    vectors = []
    for counted in terms:
        found, weights = weigh(counted, columns, idf, len(documents))
        best = np.argsort(-weights, kind="stable")[:_TERMS_KEPT]
        kept = weights[best] / (np.linalg.norm(weights[best]) or 1)
        vectors.append(dict(sorted(zip((found[n] for n in best), kept.tolist(), strict=True))))
    matrices = sparse_rows(vectors, len(columns)), sparse_rows(labelled, len(places))
    embeddings = embed(phrases)
    mapping, priors = fit_mapping(embed(openings), embeddings, matrices[1])
    return Bank(phrases, counts, embeddings, mapping, priors, list(columns), idf, *matrices)


def fit_mapping(documents: Floats, phrases: Floats, labels: Any) -> tuple[Floats, Floats]:
    """A softmax over the phrases, from their cosines and counts on. Training the phrases' own vectors too overfits."""
    mapping = torch.eye(documents.shape[1], requires_grad=True)
    priors = torch.tensor(np.log(labels.sum(0)), dtype=torch.float32, requires_grad=True)
    optimizer = torch.optim.Adam([{"params": [mapping], "lr": 1e-3}, {"params": [priors], "lr": 1e-2}])
    order = np.random.default_rng(0).permutation(np.tile(np.arange(len(documents)), 2))
    for batch in np.array_split(order, -(-len(order) // 256)):
        logits = _SHARPNESS * torch.from_numpy(documents[batch]) @ mapping @ torch.from_numpy(phrases).T + priors
        (-logits.log_softmax(1) * torch.from_numpy(labels[batch].toarray())).sum().div(len(batch)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return _SHARPNESS * mapping.detach().numpy(), priors.detach().numpy()


def _spell(spellings: Counter[str], names: dict[str, str]) -> str:
    """The commonest form, in lower case except for names and acronyms."""
    return restore_case(Counter(phrase.lower() for phrase in spellings.elements()).most_common(1)[0][0], names)
