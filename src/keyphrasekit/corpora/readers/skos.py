"""A SKOS thesaurus, in Turtle, N-Triples or RDF/XML."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace, URIRef

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.text.vocabulary import Entry, Label

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_PREFERRED = (SKOS.prefLabel, _XL.prefLabel)
_SYNONYMS = (SKOS.altLabel, SKOS.hiddenLabel, _XL.altLabel, _XL.hiddenLabel)
_KEPT = (*_PREFERRED, *_SYNONYMS, _XL.literalForm, SKOS.notation, SKOS.broader, SKOS.narrower, OWL.deprecated, RDF.type)
_NO_CONCEPTS = {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, OWL.Ontology}
_BASE = "https://vocabulary.invalid/"  # of relative URIs, which would otherwise hold the file's path


class _Statements(Graph):
    """Keeps only the statements that matter. rdflib's own store would take gigabytes for a large thesaurus."""

    def __init__(self) -> None:
        super().__init__()
        self.kept: dict[Any, defaultdict[Any, list[Any]]] = {predicate: defaultdict(list) for predicate in _KEPT}

    def add(self, triple: Any) -> Any:
        subject, predicate, value = triple
        if predicate == SKOS.narrower:
            subject, predicate, value = value, SKOS.broader, subject
        if predicate in self.kept and (predicate != RDF.type or value in _NO_CONCEPTS):
            self.kept[predicate][subject].append(value)
        return self

    def values(self, subject: Any, *predicates: Any) -> list[Any]:
        return [value for predicate in predicates for value in self.kept[predicate].get(subject, ())]

    def labels(self, subject: Any, predicates: tuple[Any, ...]) -> list[Label]:
        """In SKOS-XL a label is a node, which has the text."""
        nodes = self.values(subject, *predicates)
        texts = [text for n in nodes for text in ([n] if isinstance(n, Literal) else self.values(n, _XL.literalForm))]
        found = {
            (" ".join(text.split()), (getattr(text, "language", "") or "").partition("-")[0].lower()) for text in texts
        }
        return sorted((label for label in found if label[0]), key=lambda label: label[::-1])


def skos_entries(content: str, name: str, is_xml: bool) -> Iterator[Entry]:
    """Each concept that has a preferred label and is not deprecated, in the order of the URIs."""
    graph = _Statements()
    logging.getLogger("rdflib").setLevel(logging.ERROR)  # it warns of each odd date, which we never read
    try:
        graph.parse(data=content, format="xml" if is_xml else "turtle", publicID=_BASE)
    except Exception as error:  # its parsers raise many kinds
        raise InputError(f"{name} cannot be read as {'RDF/XML' if is_xml else 'Turtle'}: {_reason(error)}") from error
    for concept in sorted(
        {own for predicate in _PREFERRED for own in graph.kept[predicate] if isinstance(own, URIRef)}
    ):
        is_deprecated = any(str(value).lower() in ("true", "1") for value in graph.values(concept, OWL.deprecated))
        preferred = graph.labels(concept, _PREFERRED)
        if preferred and not is_deprecated and not graph.values(concept, RDF.type):
            yield Entry.of(
                str(concept),
                preferred,
                graph.labels(concept, _SYNONYMS),
                notation=min(map(str, graph.values(concept, SKOS.notation)), default=None),
                broader=tuple(sorted(set(map(str, graph.values(concept, SKOS.broader))))),
            )


def _reason(error: Exception) -> str:
    if hasattr(error, "lines"):  # Turtle's error quotes the file
        return f"line {error.lines + 1}: {getattr(error, '_why', 'bad syntax')}"
    return first_line(error).removeprefix("<unknown>:").removeprefix(f"{_BASE}:")
