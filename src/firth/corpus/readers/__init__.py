"""One small streaming reader for each corpus format, and the choice among them."""

import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import get_args

from firth.base.records import TableFormat
from firth.corpus.options import Document, Format, IngestOptions, Item, Reader, Reading
from firth.corpus.readers.alto import read_alto
from firth.corpus.readers.archives import by_article
from firth.corpus.readers.conllu import read_conllu, read_parlamint
from firth.corpus.readers.detection import detect
from firth.corpus.readers.html import read_docx, read_html
from firth.corpus.readers.lines import read_dated, read_leipzig, read_subtitles, read_wikiextractor
from firth.corpus.readers.pdf import read_pdf
from firth.corpus.readers.table import read_table
from firth.corpus.readers.tagged import read_umbc
from firth.corpus.readers.tcf import read_tcf
from firth.corpus.readers.tei import read_tei
from firth.corpus.readers.text import read_text, read_tokens
from firth.corpus.readers.vertical import read_vertical

_TABLES: tuple[Format, ...] = get_args(TableFormat)
READERS: dict[Format, Reader] = {
    "text": read_text,
    "tokens": read_tokens,
    "vertical": read_vertical,
    "conllu": read_conllu,
    "umbc": read_umbc,
    "wikiextractor": read_wikiextractor,
    "leipzig": read_leipzig,
    "tcf": read_tcf,
    "tei": read_tei,
    "docx": read_docx,
    "pdf": read_pdf,
    "html": read_html,
    "subtitles": read_subtitles,
    "parlamint": read_parlamint,
    "dated": read_dated,
    "alto": read_alto,
    **{name: partial(read_table, format=name) for name in _TABLES},
}
_LAYERED = ("vertical", "conllu", "tcf", "tei")
_TAGGED = ("vertical", "conllu", "tcf", "umbc")
"""Whether TEI is tagged shows only as it is read."""
_EXPORTED = ("text", "docx", "pdf", "html")
"""What news archives save their articles as."""
_USED_BY = {
    "documents": ("text", "tokens"),
    "lines": ("text", *_TABLES),
    "columns": ("vertical",),
    "text_column": _TABLES,
    "encoding": tuple(name for name in READERS if name not in ("parquet", "xlsx", "dta", "docx", "pdf")),
}


def read(reading: Reading) -> Iterator[Item]:
    options = reading.options
    name = options.format or detect(reading)
    if options.layer != "form" and name not in _LAYERED:
        raise reading.missing_layer(["form"])
    if options.lemmatize and name in _TAGGED:
        raise reading.already_annotated()
    reading.notes[f"files read as {name}"] += 1
    for option, formats in _USED_BY.items():
        if name not in formats and getattr(options, option) != IngestOptions.model_fields[option].default:
            reading.notes[f"{name} files, to which --{option.replace('_', '-')} does not apply"] += 1
    if options.lemmatize:
        reading.notes[f"files lemmatised by simplemma as {options.language} (--language overrules)"] += 1
    items = READERS[name](reading)
    if name in _EXPORTED and (name != "text" or options.documents == "files"):
        items = by_article(items, reading)
    return (_composed(item) if isinstance(item, Document) else item for item in items)


def _composed(document: Document) -> Document:
    """Else one author, typed on two systems, would be two groups."""
    nfc = partial(unicodedata.normalize, "NFC")
    return Document({nfc(column): nfc(value) for column, value in document.metadata.items()})
