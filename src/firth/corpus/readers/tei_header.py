"""A TEI header as document metadata. The Deutsches Textarchiv's TCF files hold one too."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_DATES = (
    "profileDesc/creation//date",
    "fileDesc/sourceDesc//date[@type='creation']",
    "fileDesc/sourceDesc//date[@type='firstPublication']",
    "fileDesc/sourceDesc//bibl[@type='firstEdition']//date",
    "fileDesc/sourceDesc//bibl[@type='printSource']//date",
    "fileDesc/sourceDesc//date[@type='publication']",
    "fileDesc/sourceDesc//date",
)
"""Nearest to the time of writing first. The header's own publicationStmt dates the file, not the work."""


def header_metadata(header: Element) -> dict[str, str]:
    titles = [*header.iterfind("fileDesc/titleStmt/title[@type='main']"), *header.iterfind(".//title")]
    languages = {each.get("ident", "") for each in header.iterfind(".//langUsage/language")}
    metadata = {
        "title": _text(titles[0]) if titles else "",
        "author": "; ".join(map(_name, header.iterfind("fileDesc/titleStmt/author"))),
        "year": _year(date for path in _DATES for date in header.iterfind(path)),
        "file_year": _year(header.iterfind("fileDesc/publicationStmt/date")),
        "language": "; ".join(sorted(languages)),
    }
    for code in header.iterfind(".//textClass/classCode"):
        scheme = code.get("scheme", "").rpartition("#")[2] or "class"
        metadata[scheme] = "; ".join(filter(None, [metadata.get(scheme), _text(code)]))
    for feature in header.iterfind(".//textDesc/*[@key]"):
        metadata.setdefault(feature.tag, feature.attrib["key"])
    return {column: value for column, value in metadata.items() if value}


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _name(author: Element) -> str:
    surname, forenames = (" ".join(map(_text, author.iter(part))) for part in ("surname", "forename"))
    return ", ".join(filter(None, [surname, forenames])) or _text(author)


def _year(dates: Iterable[Element]) -> str:
    years = (_YEAR.search(date.get("when") or _text(date)) for date in dates)
    return next((year[0] for year in years if year), "")
