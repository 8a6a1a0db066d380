"""A TEI header as document metadata. The Deutsches Textarchiv's TCF files hold one too."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element

_YEAR = re.compile(r"(?:^-(?=0)|(?<!\d))\d{4}(?!\d)")
_DATES = (
    "profileDesc/creation//date",
    "profileDesc/creation//origDate",
    "fileDesc/sourceDesc//date[@type='creation']",
    "fileDesc/sourceDesc//origDate",
    "fileDesc/sourceDesc//origin//date",
    "profileDesc/correspDesc/correspAction[@type='sent']//date",
    "fileDesc/sourceDesc//date[@type='firstPublication']",
    "fileDesc/sourceDesc//bibl[@type='firstEdition']//date",
    "fileDesc/sourceDesc//bibl[@type='printSource']//date",
    "fileDesc/sourceDesc/biblFull/sourceDesc//date",
    "fileDesc/sourceDesc//date[@type='publication']",
    "fileDesc/sourceDesc//imprint//date",
    "fileDesc/sourceDesc//date",
    "profileDesc/settingDesc//date",
)
"""Nearest to the time of writing first. The header's own publicationStmt dates the file, not the work."""
_NOT_THE_WORK = {
    *("author", "editor", "respStmt", "persName", "name", "person", "listPerson", "title", "note", "availability"),
    *("acquisition", "provenance", "additional", "physDesc", "relatedItem", "series", "seriesStmt"),
}
"""A date inside these is that of a life, a subject, an owner, a binding or another book."""
_OTHER_EVENTS = re.compile("birth|death|acqui|access|download|digit", re.IGNORECASE)
_STARTS = ("when", "when-iso", "value", "from", "from-iso", "notBefore", "notBefore-iso")
_ENDS = ("to", "to-iso", "notAfter", "notAfter-iso")


def header_metadata(header: Element, notes: Counter[str]) -> dict[str, str]:
    titles = [*header.iterfind("fileDesc/titleStmt/title[@type='main']"), *header.iterfind(".//title")]
    languages = {each.get("ident", "") for each in header.iterfind(".//langUsage/language")}
    others = {each for element in header.iter() if _is_about_another(element) for each in element.iter()}
    metadata = {
        "title": _text(titles[0]) if titles else "",
        "author": "; ".join(map(_name, header.iterfind("fileDesc/titleStmt/author"))),
        "year": _year((date for path in _DATES for date in header.iterfind(path) if date not in others), notes),
        "file_year": _year(header.iterfind("fileDesc/publicationStmt/date"), Counter()),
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


def _is_about_another(element: Element) -> bool:
    return element.tag in _NOT_THE_WORK or (
        element.tag in ("date", "bibl") and bool(_OTHER_EVENTS.match(element.get("type", "")))
    )


def _year(dates: Iterable[Element], notes: Counter[str]) -> str:
    """That of the first date that has one. A range gives its first year, or its last if it has no first."""
    for date in dates:
        starts, ends = ([date.get(name, "") for name in names] for names in (_STARTS, _ENDS))
        if years := [int(year) for value in (*starts, _text(date), *ends) for year in _YEAR.findall(value)]:
            is_range = not date.get("when") and len(set(years)) > 1
            notes["TEI dates that span years, read as their first (--metadata overrules)"] += is_range
            return str(years[0])
    return ""
