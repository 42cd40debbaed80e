"""Tell one document from many, and check each before a model sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from keyphrasekit.text.document import Document, as_document, check_length

Shape = Literal["one", "list", "stream"]


def read_inputs(inputs: Any, max_chars: int) -> tuple[Shape, Iterable[Document]]:
    """The shape that the result must have, and the documents. A list is checked whole before any work starts."""
    if isinstance(inputs, (str, bytes, bytearray, Mapping, Document)) or not _is_collection(inputs):
        return "one", [_read(inputs, "the document", max_chars)]
    if hasattr(inputs, "iterrows"):  # iterating over a DataFrame would give its column names
        inputs = inputs.to_dict("records")
    documents: Iterator[Document] = (_read(item, f"document {n}", max_chars) for n, item in enumerate(inputs))
    if isinstance(inputs, Sequence) or hasattr(inputs, "tolist"):  # a Series or an array
        return "list", list(documents)
    return "stream", documents


def _is_collection(inputs: Any) -> bool:
    """A set has no order to return results in. A torch data set has only `__getitem__`."""
    return not isinstance(inputs, (set, frozenset)) and (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__"))


def _read(item: object, place: str, max_chars: int) -> Document:
    document = as_document(item, place)
    check_length(document, place, max_chars)
    return document


def in_shape(shape: Shape, results: Iterator[Any]) -> Any:
    """One result, a list of them, or the iterator itself."""
    if shape == "stream":
        return results
    listed = list(results)
    return listed if shape == "list" else listed[0]
