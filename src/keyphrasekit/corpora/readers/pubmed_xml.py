"""PubMed's XML, as E-utilities and the annual baseline give it."""

import re

from keyphrasekit.corpora.lines import Records
from keyphrasekit.corpora.readers.xml_elements import Element, text_at, text_of, texts_at, xml_records
from keyphrasekit.corpora.source import Source

ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "PubmedArticle")


def pubmed_records(source: Source) -> Records:
    """The keywords are the authors', and not MeSH. A structured abstract's labels are left out."""
    for place, whole in xml_records(source, ("PubmedArticle", "PubmedBookArticle", "MedlineCitation")):
        citation = whole if whole.tag == "MedlineCitation" or not len(whole) else whole[0]
        article = next(citation.iterfind("Article"), citation)
        parts = article.findall("Abstract/AbstractText") or citation.findall("OtherAbstract[1]/AbstractText")
        date = text_at(article, ".//PubDate/Year", ".//PubDate/MedlineDate", "ArticleDate/Year")
        yield (
            place,
            {
                "PMID": text_at(citation, "PMID"),
                "Title": text_at(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
                "Abstract": "\n\n".join(filter(None, map(text_of, parts))),
                "Keywords": texts_at(citation, "KeywordList/Keyword"),
                "Year": "".join(re.findall(r"\d{4}", date)[:1]),
                "Authors": list(filter(None, map(_author, article.iterfind("AuthorList/Author")))),
                "Journal": text_at(article, "Journal/Title", "Book/BookTitle"),
                "Volume": text_at(article, "Journal/JournalIssue/Volume"),
                "Issue": text_at(article, "Journal/JournalIssue/Issue"),
                "Pages": text_at(article, "Pagination/MedlinePgn"),
                "DOI": text_at(whole, "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
                "Type": _kinds(article),
                "MeSH terms": texts_at(citation, "MeshHeadingList/MeshHeading/DescriptorName"),
            },
        )


def _kinds(article: Element) -> list[str]:
    """PubMed calls a book or a chapter a review, or nothing."""
    kinds = texts_at(article, "PublicationTypeList/PublicationType", "PublicationType")
    if article.find("Book") is None:
        return kinds
    return ["Book Chapter" if text_at(article, "ArticleTitle") else "Book", *kinds]


def _author(author: Element) -> str:
    names = (text_at(author, "LastName", "CollectiveName"), text_at(author, "ForeName", "Initials"))
    return ", ".join(filter(None, names))
