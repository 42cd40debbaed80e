"""The few operations on a sparse matrix that the bank needs. SciPy would add a seventh to the size of an install."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keyphrasekit.runtime.interface import Floats


class Entries(NamedTuple):
    """A matrix's entries as three parallel arrays."""

    rows: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[Any]


class SparseRows(NamedTuple):
    """Compressed rows: row n has the `columns` and `values` from `starts[n]` up to `starts[n + 1]`."""

    values: NDArray[Any]
    columns: NDArray[Any]
    starts: NDArray[Any]
    width: int

    @classmethod
    def of(cls, entries: Entries, height: int, width: int) -> "SparseRows":
        """The matrix with those entries. Within a row they keep their order."""
        order = entries.rows.astype(np.uint64) << 32  # sorting these is several times quicker than `argsort`
        order |= np.arange(len(order), dtype=np.uint32)
        order.sort()
        starts = np.searchsorted(order, np.arange(height + 1, dtype=np.uint64) << 32)
        order = order.astype(np.uint32)
        return cls(entries.values[order], entries.columns[order], starts, width)

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[int, float]], width: int) -> "SparseRows":
        """Each row maps its columns to their values."""
        values = np.array([value for row in rows for value in row.values()], np.float32)
        columns = np.array([column for row in rows for column in row], np.int32)
        return cls(values, columns, np.cumsum([0, *map(len, rows)]), width)

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1

    def check(self) -> None:
        """Raise a `ValueError` if the arrays do not fit together, as in a damaged file."""
        ordered = self.starts[0] == 0 and (np.diff(self.starts) >= 0).all()
        whole = len(self.values) == len(self.columns) == self.starts[-1]
        if not (ordered and whole and self.columns.max(initial=0) < max(1, self.width)):
            raise ValueError("a sparse matrix's arrays do not fit together")

    def entries(self) -> Entries:
        """All of them, by row."""
        return Entries(np.arange(self.height, dtype=np.int32).repeat(np.diff(self.starts)), self.columns, self.values)

    def take(self, rows: ArrayLike) -> Entries:
        """The entries of those rows, which are numbered from zero again."""
        rows = np.asarray(rows, np.intp)
        sizes = self.starts[rows + 1] - self.starts[rows]
        places = np.arange(sizes.sum()) + (self.starts[rows] + sizes - sizes.cumsum()).repeat(sizes)
        return Entries(np.arange(len(rows)).repeat(sizes), self.columns[places], self.values[places])

    def sum_of(self, rows: ArrayLike, weights: Floats) -> Floats:
        """The weighted sum of those rows."""
        entries = self.take(rows)
        return np.bincount(entries.columns, entries.values * weights[entries.rows], self.width).astype(np.float32)

    def transposed(self) -> "SparseRows":
        """The matrix with a row for each of this one's columns."""
        rows, columns, values = self.entries()
        return SparseRows.of(Entries(columns, rows, values), self.width, self.height)
