"""A file's format, by its name or first bytes. Each test asks for more than prose ever shows by chance."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from firth.base.errors import InputError
from firth.base.files import File
from firth.base.records import SUFFIXES
from firth.base.wording import column_key
from firth.corpus.listing import table_beside
from firth.corpus.options import Format, Reading
from firth.corpus.readers.lines import DATE, DATE_FIRST, TIMING
from firth.corpus.readers.table import TEXT_NAMES
from firth.corpus.readers.tagged import tag_mark
from firth.corpus.readers.vertical import STRUCTURE, TEXT_MARK

HEAD_BYTES = 1 << 16
_SUFFIXES: dict[str, Format] = {
    ".vrt": "vertical",
    ".vert": "vertical",
    ".conllu": "conllu",
    ".possf2": "umbc",
    ".tcf": "tcf",
    ".tei": "tei",
    ".docx": "docx",
    ".pdf": "pdf",
    ".srt": "subtitles",
    ".vtt": "subtitles",
}
_ROOTS: dict[str, Format] = {"TEI": "tei", "TEI.2": "tei", "teiCorpus": "tei", "D-Spin": "tcf", "alto": "alto"}
_NOT_TEXT = {
    b"{\\rtf": "an RTF file",
    b"PK\x03\x04": "an OpenDocument or EPUB file, or a zip under another name or inside a zip",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel file",
    b"[Script Info]": "a file of SubStation Alpha subtitles",
}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ROOT = re.compile(
    r"(?P<prolog>(?>\s*(?:<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^\[>]*(?:\[.*?\]\s*)?>))*+)"
    r"\s*<(?:[\w.-]+:)?(?P<name>[A-Za-z][\w.-]*)[\s/>]",
    re.DOTALL,
)
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_COMMENT = re.compile(r"^[ \t]*<!--(?s:.*?)-->|^(?!##\d)(?:#|%%)[^\t\r\n]*(?![^\r\n])", re.MULTILINE)
_UTTERANCE = re.compile(r"\S+\t+[^\t]+\t*|[^\s,;]*\d[^\s,;]*[,;\t].+")
"""An id and a text. The reader refuses one that a spreadsheet saved with another delimiter."""
_RESAVED_MARK = re.compile(r'"?(?:@@|##)\d+(?:"|[,;])')
_MARK_CELL = re.compile(r"(?:^|\t)(?:@@|##)\d+(?:\t|$)")
_SUBVIEWER = re.compile(r"[0-9]+:[0-9:.]+,[0-9]+:[0-9:.]+")
_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_WIKI = re.compile(r'\s*(?:<doc id="[^\n]* title="|\{(?=.*"url": ?"[^"]*curid=)(?=.*"text": ?"))')
_CONLLU = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")
_TOKEN_LINE = re.compile(r"[^\t]{1,100}(?:\t[^\t]*)+")
_TAG = re.compile(r"[A-Z$][A-Z\d$.,(*-]*|[.,:]")
_COUNTED = re.compile(r"(?:[^\t ]+ ){0,4}[^\t ]+(?:\t[\d,]+)+\s*")
"""Up to five words and then numbers, as Google's and others' n-grams are."""
_NUMBERED = re.compile(r"\d+\t[^\t]+\t*")
_LEIPZIG_TABLE = re.compile(r"[a-z]{3}[_-].+_\d+[KM]-(?:words|sources|co_[ns]|inv_(?:w|so)|meta|import)\.\w+")


def detect(reading: Reading) -> Format:
    file, encoding = reading.file, reading.options.encoding
    name, suffix = file.plain_name.name, file.plain_name.suffix.lower()
    if (by_name := _SUFFIXES.get(suffix) or SUFFIXES.get(suffix)) and by_name != "jsonl":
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
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04") and b"word/document" in head:
        return "docx"
    for signature, kind in _NOT_TEXT.items():
        if head.removeprefix(codecs.BOM_UTF8).startswith(signature):
            raise InputError(f"{file} is {kind}. Save its text as plain text, or leave it out.")
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        raise InputError(f"{file} is a tar archive. Unpack it, and give its folder or files.")

    root = _ROOT.match(text.replace("\0", ""))
    if root and root["name"] in _ROOTS:
        return _ROOTS[root["name"]]
    if suffix in _HTML_SUFFIXES or (root and (root["name"].lower() == "html" or "doctype html" in root[0].lower())):
        return "html"
    if "\0" in text and not head.startswith(_WIDE_MARKS) and not TEXT_MARK.match(text):
        raise InputError(
            f"{file} holds zero bytes, so it is binary and not plain text. "
            "If it is UTF-16, give --encoding utf-16-le; else leave it out."
        )
    if by_content := _by_content(text, len(head) == HEAD_BYTES, file, reading.options.text_column):
        return by_content
    if root and (root["prolog"] or suffix == ".xml"):
        raise InputError(
            f"{file} is XML that starts with <{root['name']}>, and is neither TEI, TCF nor ALTO. Save "
            "its text as plain text, or name its --format; with --format text the markup counts as words."
        )
    if root:
        reading.notes["files that start with a tag, read as plain text"] += 1
    if file.copy and not suffix:
        reading.notes["pipes with no suffix to name their format, read as plain text (--format overrules)"] += 1
    return "jsonl" if _JSON_OBJECT.match(text) else "text"


def _by_content(text: str, cut: bool, file: File, text_column: str | None) -> Format | None:
    lines = _lines(text, cut)
    if text.startswith("WEBVTT") or any(map(TIMING.match, lines[:2])):
        return "subtitles"
    if lines and _SUBVIEWER.fullmatch(lines[0]):
        raise InputError(f"{file} holds SubViewer subtitles, whose times would pass for words. Save them as .srt.")
    if _is_conllu(lines):
        return "conllu"
    if _is_parlamint(lines, file):
        return "parlamint"
    if len(lines) > 2 and sum(bool(_COUNTED.fullmatch(line)) for line in lines) >= 0.9 * len(lines):
        raise InputError(
            f"{file} looks like counts of words or n-grams, and Firth needs running text. If the numbers are the "
            "texts' labels, put a header such as text and label above the columns."
        )
    if "\t" in text and _is_vertical(_lines(_COMMENT.sub("", text), cut)):
        return "vertical"
    if any(map(_MARK_CELL.search, lines[:5])) and 2 * sum("\t" in x and " " not in x for x in lines) > len(lines):
        raise InputError(
            f"{file} looks like a COHA file with titles or moved columns, whose tags would pass for words. "
            "Remove the titles, and put the word first."
        )
    if len(lines) > 1 and lines[1].startswith(("@@", "##")) and lines[0].startswith("textID"):
        return "text"
    if table := _table_format(lines, text_column):
        return table
    unnamed = file.copy is not None and file.plain_name.suffix.lower() != ".txt"
    if unnamed and _names_text(lines, text_column):
        return "csv"
    if _is_dated(lines):
        return "dated"
    if _is_leipzig(lines, file.plain_name.name):
        return "leipzig"
    numbered = [re.sub(r'^"?(\d+)"?[,;]', r"\1\t", line) for line in lines]
    resaved = numbered != lines and (_is_leipzig(numbered, file.plain_name.name) or _is_dated(numbered, 20))
    if resaved or any(map(_RESAVED_MARK.match, lines[:5])):
        raise InputError(
            f"{file} looks like a dated, Leipzig or COHA file that was saved again as a table, whose numbers and tags "
            "would pass for words. Save it with tabs and no quotes, or give --format text."
        )
    if _WIKI.match(text):
        return "wikiextractor"
    if tag_mark(text):
        return "umbc"
    if unnamed and not _JSON_OBJECT.match(text) and any(map(_is_grid, _cuts(lines))):
        raise InputError(
            f"The pipe {file} looks like a table, whose other columns would pass for words. Name the column of "
            "text with --text-column, or give --format text."
        )
    return None


def _lines(text: str, cut: bool) -> list[str]:
    lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    return lines[:-1] if cut and len(lines) > 1 else lines


def _is_parlamint(lines: list[str], file: File) -> bool:
    if not any(map(_UTTERANCE.fullmatch, lines[:5])):
        return False
    return lines[0].startswith("ParlaMint-") or table_beside(file) is not None


def _is_conllu(lines: list[str]) -> bool:
    first = next((line for line in lines if not line.startswith("#")), "")
    return first.startswith(("1\t", "1-", "0.1\t")) and bool(_CONLLU.fullmatch(first))


def _table_format(lines: list[str], text_column: str | None) -> Format | None:
    """A header that names the text. Prose has commas too, so they count only if the user named the column."""
    header = lines[0].strip() if lines else ""
    cells = re.split("[\t,;|]" if text_column else "[\t|]", header)
    wanted = [column_key(text_column)] if text_column else TEXT_NAMES
    if not any(column_key(cell.strip('" ')) in wanted for cell in cells) or _JSON_OBJECT.match(header):
        return None
    if "\t" in header and 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        return "tsv"
    piped = "|" in header and 2 * sum("|" in line for line in lines) > len(lines)
    return "csv" if text_column or piped else None


def _cuts(lines: list[str]) -> Iterator[list[list[str]]]:
    """The first rows under each delimiter, for a pipe, which has no suffix to say that it is a table."""
    for delimiter in ",;\t":
        with suppress(csv.Error):
            yield list(csv.reader(lines[:200], delimiter=delimiter))


def _names_text(lines: list[str], text_column: str | None) -> bool:
    """A header near the top names the text, and most rows below are as wide."""
    wanted = {column_key(text_column)} if text_column else set(TEXT_NAMES)
    for rows in _cuts(lines):
        for index, header in enumerate(rows[:5]):
            below = [len(row) == len(header) for row in rows[index + 1 :]]
            is_header = len(header) > 1 or (index == 0 and "".join(header).islower())  # "Contents" is a title.
            if is_header and wanted & set(map(column_key, header)) and 2 * sum(below) > len(below):
                return True
    return False


def _is_grid(rows: list[list[str]]) -> bool:
    """Rows of one width, below cells that no space follows as it does a comma in prose."""
    names = [cell for cell in rows[0] if cell] if len(rows) > 2 else []
    return len(names) > 1 and not any(name[0] == " " for name in names) and len(set(map(len, rows[:-1]))) == 1


def _is_dated(lines: list[str], fewest: int = 2) -> bool:
    """It takes many lines to tell years with a space after them from prose."""
    rows = [line.strip().split("\t") for line in lines]
    in_a_column = sum(len(cells) > 1 and any(map(DATE.fullmatch, cells)) for cells in rows)
    in_front = sum(bool(found["text"].strip()) for line in lines if (found := DATE_FIRST.fullmatch(line)))
    return in_a_column >= max(fewest, 0.8 * len(lines)) or in_front >= max(20, 0.9 * len(lines))


def _is_leipzig(lines: list[str], name: str) -> bool:
    """Under another name, it takes more lines than a short list has, and none as long as a paragraph."""
    if lines and "-sentences" in name:
        return 2 * sum(bool(_NUMBERED.fullmatch(line)) for line in lines) >= len(lines)
    return len(lines) >= 20 and all(_NUMBERED.fullmatch(line) and 10 < len(line) < 300 for line in lines)


def _is_vertical(lines: list[str]) -> bool:
    """Single words with further columns; and lines of structure, a column of tags, or lemmas before another."""
    tokens = [line for line in lines if not (STRUCTURE.match(line) or TEXT_MARK.match(line))]
    rows = [line.split("\t") for line in tokens if _TOKEN_LINE.fullmatch(line)]
    rows = [row for row in rows if " " not in "".join(row[:3])]
    if not rows or len(rows) < 0.9 * len(tokens):
        return False
    tagged = sum(any(map(_TAG.fullmatch, row[1:4])) for row in rows)
    lemmas = sum(len(row) > 2 and row[0].isalpha() and row[0][:3].lower() == row[1][:3] for row in rows)
    return len(tokens) < len(lines) or tagged >= max(3, 0.8 * len(rows)) or lemmas >= max(3, 0.5 * len(rows))
