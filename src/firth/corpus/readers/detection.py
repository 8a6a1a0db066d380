"""A file's format, by its name or first bytes. Each test asks for more than prose ever shows by chance."""

import codecs
import re

from firth.corpus.items import Reading
from firth.corpus.options import Format
from firth.corpus.readers.table import TABLE_SUFFIXES, TEXT_NAMES
from firth.corpus.readers.vertical import STRUCTURE
from firth.errors import InputError
from firth.tables.records import column_key

HEAD_BYTES = 1 << 16
_SUFFIXES: dict[str, Format] = {
    ".vrt": "vertical",
    ".vert": "vertical",
    ".conllu": "conllu",
    ".possf2": "umbc",
    ".tcf": "tcf",
    ".tei": "tei",
}
_ROOTS: dict[str, Format] = {"TEI": "tei", "TEI.2": "tei", "teiCorpus": "tei", "D-Spin": "tcf"}
_NOT_TEXT = {
    b"%PDF-": "a PDF file",
    b"{\\rtf": "an RTF file",
    b"PK\x03\x04": "a Word, OpenDocument or EPUB file, or a zip under another name or inside a zip",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel file",
}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ROOT = re.compile(
    r"(?P<prolog>(?>\s*(?:<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^\[>]*(?:\[.*?\]\s*)?>))*+)"
    r"\s*<(?:[\w.-]+:)?(?P<name>[A-Za-z][\w.-]*)[\s/>]",
    re.DOTALL,
)
_JSON_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_WIKI = re.compile(r'\s*(?:<doc id="[^\n]* title="|\{(?=.*"url": ?"[^"]*curid=)(?=.*"text": ?"))')
_CONLLU = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")
_TOKEN_LINE = re.compile(r"[^\t]{1,100}(?:\t[^\t]*)+")
_TAG = re.compile(r"[A-Z$][A-Z\d$.,(*-]*|[.,:]")
_WORD_TAG = re.compile(r".+_(?:[A-Z][A-Z\d$.|-]*|-[LR][RCS]B-|[^\w\s]+)")
_NUMBERED = re.compile(r"\d+\t[^\t]+\t*")
_LEIPZIG_TABLE = re.compile(r"[a-z]{3}[_-].+_\d+[KM]-(?:words|sources|co_[ns]|inv_(?:w|so)|meta|import)\.\w+")


def detect(reading: Reading) -> Format:
    file, encoding = reading.file, reading.options.encoding
    name, suffix = file.plain_name.name, file.plain_name.suffix.lower()
    if (by_name := (_SUFFIXES | TABLE_SUFFIXES).get(suffix)) and by_name != "jsonl":
        return by_name
    if _LEIPZIG_TABLE.fullmatch(name):
        raise InputError(f"{file} is an index of a Leipzig corpus. Give only the -sentences.txt file.")
    with file.binary() as stream:
        head = stream.read(HEAD_BYTES)
    # The reader reports faults of encoding. Markup is ASCII, with zero bytes between in UTF-16.
    text = head.removeprefix(codecs.BOM_UTF8).decode(encoding or "utf-8", "ignore").lstrip("\ufeff")
    if by_name:
        return "wikiextractor" if _WIKI.match(text) and not reading.options.text_column else by_name
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    for signature, kind in _NOT_TEXT.items():
        if head.startswith(signature):
            raise InputError(f"{file} is {kind}. Save its text as plain text, or leave it out.")
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        raise InputError(f"{file} is a tar archive. Unpack it, and give its folder or files.")

    root = _ROOT.match(text.replace("\0", ""))
    if root and root["name"] in _ROOTS:
        return _ROOTS[root["name"]]
    if "\0" in text and not head.startswith(_WIDE_MARKS):
        raise InputError(
            f"{file} holds zero bytes, so it is binary and not plain text. "
            "If it is UTF-16, give --encoding utf-16-le; else leave it out."
        )
    if by_content := _by_content(text, len(head) == HEAD_BYTES, name, reading.options.text_column):
        return by_content
    if root and (root["prolog"] or root["name"].lower() == "html" or suffix in (".xml", ".html", ".htm")):
        raise InputError(
            f"{file} is XML or HTML that starts with <{root['name']}>, and is neither TEI nor TCF. Save "
            "its text as plain text, or name its --format; with --format text the markup counts as words."
        )
    if (start := _JSON_OBJECT.match(text)) and start[1]:
        raise InputError(f"{file} is a JSON array. Save it as JSON Lines, with one object a line.")
    if root:
        reading.notes["files that start with a tag, their markup read as words"] += 1
    return "jsonl" if start else "text"


def _by_content(text: str, cut: bool, name: str, text_column: str | None) -> Format | None:
    lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    if cut and len(lines) > 1:
        lines.pop()
    if _is_conllu(lines):
        return "conllu"
    if _is_vertical(lines):
        return "vertical"
    if table := _table_format(lines, text_column):
        return table
    if _is_leipzig(lines, name):
        return "leipzig"
    if _WIKI.match(text):
        return "wikiextractor"
    return "umbc" if _is_umbc(text.split()[:1000]) else None


def _is_conllu(lines: list[str]) -> bool:
    first = next((line for line in lines if not line.startswith("#")), "")
    return first.startswith(("1\t", "1-", "0.1\t")) and bool(_CONLLU.fullmatch(first))


def _table_format(lines: list[str], text_column: str | None) -> Format | None:
    """A header that names the text. Prose has commas too, so they count only if the user named the column."""
    header = lines[0].strip() if lines else ""
    cells = re.split("[\t,;]" if text_column else "\t", header)
    wanted = [column_key(text_column)] if text_column else TEXT_NAMES
    if not any(column_key(cell.strip('" ')) in wanted for cell in cells) or _JSON_OBJECT.match(header):
        return None
    if "\t" in header and 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        return "tsv"
    return "csv" if text_column else None


def _is_leipzig(lines: list[str], name: str) -> bool:
    """Under another name, it takes more lines than a short list has, and none as long as a paragraph."""
    if lines and "-sentences" in name:
        return 2 * sum(bool(_NUMBERED.fullmatch(line)) for line in lines) >= len(lines)
    return len(lines) >= 20 and all(_NUMBERED.fullmatch(line) and 10 < len(line) < 300 for line in lines)


def _is_vertical(lines: list[str]) -> bool:
    """Single words with further columns; and either lines of structure or a column of tags."""
    tokens = [line for line in lines if not STRUCTURE.match(line)]
    rows = [line.split("\t") for line in tokens if _TOKEN_LINE.fullmatch(line)]
    rows = [row for row in rows if " " not in "".join(row[:3])]
    if not rows or len(rows) < 0.9 * len(tokens):
        return False
    tagged = sum(any(map(_TAG.fullmatch, row[1:4])) for row in rows)
    return len(tokens) < len(lines) or tagged >= max(3, 0.8 * len(rows))


def _is_umbc(strings: list[str]) -> bool:
    tagged = [string for string in strings if _WORD_TAG.fullmatch(string)]
    return len(tagged) >= max(3, 0.9 * len(strings)) and not "".join(tagged).isupper()
