"""The few routines that stand in for a heavy or slow library give what that library gives."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from helpers import SAMPLES
from keyphrasekit.ensemble.topics import digamma
from keyphrasekit.sources.learners.clusters import average_linkage
from keyphrasekit.sources.sparse_rows import SparseRows
from keyphrasekit.text import hanta
from keyphrasekit.text.tokens import split_sentences


def dense(matrix):
    return sparse.csr_array((matrix.values, matrix.columns, matrix.starts), (matrix.height, matrix.width)).toarray()


@given(st.lists(st.dictionaries(st.integers(0, 5), st.integers(1, 9)), min_size=1, max_size=6), st.data())
def test_sparse_rows_sum_and_transpose_as_a_matrix_does(rows, data):
    matrix = SparseRows.of_dicts(rows, 6)
    matrix.check()
    chosen = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    weights = np.arange(len(chosen), dtype=np.float32)
    assert matrix.sum_of(chosen, weights).tolist() == (weights @ dense(matrix)[chosen]).tolist()
    assert dense(matrix.transposed()).tolist() == dense(matrix).T.tolist()


@pytest.mark.parametrize("damage", [{"width": 1}, {"starts": np.array([0, 3, 2])}, {"values": np.ones(1)}])
def test_a_damaged_sparse_matrix_is_refused(damage):
    with pytest.raises(ValueError, match="do not fit"):
        SparseRows.of_dicts([{0: 1}, {2: 1}], 3)._replace(**damage).check()


@given(st.integers(2, 12), st.integers(0, 1000))
def test_clusters_are_scipys_even_with_ties(size, seed):
    condensed = np.random.default_rng(seed).choice([0.25, 0.5, 2 / 3, 1, 1], size * (size - 1) // 2)
    ours = average_linkage(squareform(condensed), 0.74)
    theirs = fcluster(linkage(condensed, "average"), 0.74, "distance")
    assert (ours[:, None] == ours).tolist() == (theirs[:, None] == theirs).tolist()


def test_digamma_is_scipys():
    values = np.logspace(-3, 5, 50)
    assert digamma(values) == pytest.approx(special.digamma(values), abs=1e-6)


def test_the_quick_search_gives_hantas_own_tags():
    texts = [json.loads(line)["text"] for line in (SAMPLES / "texts.jsonl").read_text("utf-8").splitlines()]
    sentences = [[token.text[:32] for token in tokens] for text in texts for tokens in split_sentences(text)]
    assert len(sentences) > 20
    assert list(map(hanta.c5_tags, sentences)) == [hanta.model().tag_sent(words, taglevel=0) for words in sentences]
