"""A list of words, one a line, as an editor or a spreadsheet saves it."""

from pathlib import Path

from firth.errors import InputError, some, warn
from firth.files import File
from firth.relations.table import MOST_TITLE_ROWS
from firth.tables.layout import Layout, warn_of_titles

_HEADERS = ("word", "words", "anchor", "anchors")
_LIST = Layout(lambda cells: False, lambda cells: len(cells) > 1, "\t;,", by_line=True)


def read_words(path: Path) -> tuple[str, ...]:
    """An entry may be a phrase, so spaces separate nothing."""
    file = File.of(path)
    rows, words = _LIST.read(file), []
    for place, cells in rows:
        if len(filled := [cell for cell in cells if cell]) > 1:
            raise InputError(
                f"{path}, {place}: expected one word, but found {some(list(map(repr, filled)))}. Keep one column."
            )
        words.append(" ".join(filled[0].split()))
    top = next((index for index, word in enumerate(words[: MOST_TITLE_ROWS + 1]) if " " not in word), 0)
    if words and words[top].lower() in _HEADERS:
        warn_of_titles(file, rows[:top])
        warn(f"{path}, {rows[top].place}: {words[top]!r} is skipped as a header. To keep it, move it down.")
        del words[: top + 1]
    if not words:
        raise InputError(f"{path} is empty. Give a file with one word on each line.")
    return tuple(words)
