"""Build a phrase bank from labelled documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import Bank, largest, weigh
from keyphrasekit.sources.sparse_rows import SparseRows
from keyphrasekit.text.analysis import Analysis, one_line
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import Key, product_key, stem_key
from keyphrasekit.text.lexicon import Lexicon, learn_words, restore_case
from keyphrasekit.text.phrases import is_phrase

SHARPNESS = 16  # cosines are too close together for a softmax
_SMALL = 2_000  # documents; with fewer, a phrase that was used once is worth keeping
# These keep a large bank's search quick, and its file under 50 MB.
_TERMS_KEPT = 32  # of each document
_MOST_TERMS = 150_000
_MOST_PHRASES = 60_000
_DIMENSIONS = 128


def build_bank(documents: Sequence[Document], embed: Embed, basis: Floats | None = None) -> Bank:
    """The keyphrases that two or more documents have, or all of them in a small collection.

    Args:
        documents: Labelled documents.
        embed: Gives each phrase its embedding.
        basis: That of a bank which this one is to join. By default it is the embeddings' own main directions.
    """
    labels = list(map(_labels, documents))
    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    for key, phrase in (pair for own in labels for pair in own.items()):
        spellings[key][phrase.lower()] += 1
    least = 1 if len(documents) < _SMALL else 2
    keys = sorted((key for key in spellings if spellings[key].total() >= least), key=lambda k: -spellings[k].total())
    places = {key: place for place, key in enumerate(keys[:_MOST_PHRASES])}
    labelled = [{places[key]: 1.0 for key in own if key in places} for own in labels]

    counts = np.zeros((len(places), 3), np.int32)
    terms: list[Counter[str]] = []
    names = Lexicon(learn_words(_counted(documents, labelled, places, counts, terms))).names
    phrases = [restore_case(spellings[key].most_common(1)[0][0], names) for key in places]
    embeddings = embed(phrases or [""])
    if basis is None:
        basis = np.linalg.eigh(embeddings.T @ embeddings)[1][:, ::-1][:, :_DIMENSIONS]
    known_terms, idf, vectors = tf_idf(terms)
    return Bank(
        phrases=phrases,
        stem_keys=list(places),
        counts=counts,
        embeddings=embeddings[: len(phrases)] @ basis,
        basis=basis,
        mapping=SHARPNESS * basis,
        priors=np.log(counts[:, 0], dtype=np.float32),
        terms=known_terms,
        idf=idf,
        postings=vectors.transposed(),
        labels=SparseRows.of_dicts(labelled, len(places)),
    )


def _labels(document: Document) -> dict[Key, str]:
    return {stem_key(product_key(p)): p for p in map(one_line, document.labels) if len(p) > 1 and is_phrase(p)}


def _counted(
    documents: Sequence[Document],
    labelled: Sequence[Mapping[int, float]],
    places: Mapping[Key, int],
    counts: NDArray[np.int32],
    terms: list[Counter[str]],
) -> Iterator[Analysis]:
    """Each document's analysis, once it has been added to `counts` and `terms`. All of them would not fit in memory."""
    for document, own in zip(tqdm(documents, "Building the bank", unit="doc", disable=None), labelled, strict=True):
        analysis = Analysis(document)
        held = {places[key] for key in map(stem_key, analysis.ngrams) if key in places}
        for column, rows in enumerate((own, own.keys() - held, held)):
            counts[list(rows), column] += 1
        terms.append(analysis.terms)
        yield analysis


def tf_idf(terms: Sequence[Counter[str]]) -> tuple[list[str], Floats, SparseRows]:
    """The words of two documents and the pairs of four, their weights, and each document's strongest ones."""
    spread = Counter(term for own in terms for term in own)
    known = [term for term, count in spread.most_common() if count >= (4 if " " in term else 2)][:_MOST_TERMS]
    columns = {term: column for column, term in enumerate(sorted(known))}
    idf = np.array([math.log((len(terms) + 1) / spread[term]) for term in columns], np.float32)
    vectors = []
    for own in terms:
        found, weights = weigh(own, columns, idf, len(terms))
        best = largest(weights, _TERMS_KEPT)
        kept = weights[best] / (np.linalg.norm(weights[best]) or 1)
        vectors.append(dict(sorted(zip((found[place] for place in best), kept.tolist(), strict=True))))
    return list(columns), idf, SparseRows.of_dicts(vectors, len(columns))
