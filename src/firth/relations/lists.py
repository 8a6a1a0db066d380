"""Word lists, with names or without."""

import itertools
import json
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from firth.base.errors import InputError, some, warn
from firth.base.files import File
from firth.base.tables import HEAD_ROWS, Layout, Row, warn_of_titles
from firth.base.wording import cell_text, column_key
from firth.relations.readers import MOST_TITLE_ROWS

Pair = tuple[str, str]
_NAMES = frozenset({"list", "lists", "name", "list_name", "category", "group", "set", "label", "concept"})
_WORDS = frozenset({"word", "words", "term", "terms", "entry", "item", "token"})
_PADDING = frozenset({"", "NA", "<NA>", "N/A", "#N/A", "NaN", "NULL"})
"""What R and spreadsheets write below a short column."""
_YES, _NO = frozenset({"1", "x", "true"}), frozenset({"0", "", "false"})
_FEWEST_ROWS = 4
_HEADERS = frozenset({"word", "words", "term", "terms", "anchor", "anchors", "x", "v1", "0"})
"""Of a single column. The last three are those that R and pandas give."""
_POLE_NAMES = frozenset({"male", "female", "masculine", "feminine", "positive", "negative", "pleasant", "unpleasant"})
"""Above two columns, these are more often a header than the first pair of opposites."""


class Lists(dict[str, tuple[str, ...]]):
    def __init__(self, named: Any = ()) -> None:
        super().__init__(named)
        self.opposites: list[list[Pair]] = []
        """Each table's pairs. The first pair names the two lists that its columns make."""


def read_lists(path: Path, axes: Collection[Pair] = (), asked: Collection[str] = ()) -> Lists:
    """A table of opposites looks like two lists under their names, so it is known by being one of the `axes`.

    One word a line is a list with the file's name, or with its first word's if only that is `asked` for.
    """
    file = File.of(path)
    suffix = file.plain_name.suffix.lower()
    if suffix in (".yml", ".yaml", ".cat"):
        raise InputError(f"{path}: YAML and WordStat dictionaries are not read. Save it as a table of list and word.")
    if suffix not in (".json", ".toml"):
        rows = _rows(file)
        if not (pairs := _opposites(file, rows, axes)):
            return checked_lists(_table(file, rows, asked).items(), str(path))
        lists = checked_lists(zip(pairs[0], zip(*pairs, strict=True), strict=True), str(path))
        lists.opposites.append(pairs)
        return lists
    with file.text(remedy="Save it as UTF-8.") as stream:
        text = stream.read()
    try:
        found = json.loads(text, object_pairs_hook=tuple) if suffix == ".json" else tuple(tomllib.loads(text).items())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {suffix[1:].upper()}: {error}.") from None
    if not isinstance(found, tuple):
        raise InputError(f'{path} should give each list a name, as in {{"kin": ["aunt", "uncle"]}}.')
    return checked_lists(found, str(path))


def checked_lists(named: Iterable[tuple[str, Any]], source: str) -> Lists:
    lists = Lists()
    for name, entries in named:
        if not isinstance(name, str):
            raise InputError(f"{source}: a list's name should be text, and {name!r} is not.")
        listed = [*entries] if isinstance(entries, Iterable) and not isinstance(entries, str | Mapping) else [None]
        listed = sorted(listed, key=str) if isinstance(entries, set | frozenset) else listed
        if not all(isinstance(entry, str | int) and not isinstance(entry, bool) for entry in listed):
            raise InputError(f'{source}: {name!r} should be a list of words, such as ["aunt", "uncle"].')
        if name.strip() in lists:
            raise InputError(f"{source} has two lists named {name!r}. Rename one.")
        words = tuple(dict.fromkeys(filter(None, (" ".join(cell_text(entry).split()) for entry in listed))))
        if not words:
            raise InputError(f"{source}: the list {name!r} is empty. Give it words, or remove it.")
        lists[name.strip()] = words
    if not lists:
        raise InputError(f"{source} holds no list of words.")
    return lists


def _long_columns(cells: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the list's name and of the word, if this is such a header."""
    lowered = [cell.lower() for cell in cells]
    names, words = ([index for index, cell in enumerate(lowered) if cell in known] for known in (_NAMES, _WORDS))
    return (names[0], words[0]) if names and words else None


_LIST = Layout(lambda cells: False, lambda cells: len(cells) > 1, "\t;,", by_line=True)
_TABLE = replace(_LIST, is_header=lambda cells: _long_columns(cells) is not None, least_cut=0)


def _rows(file: File) -> list[Row]:
    """Without empty columns on the left, or the comments with which some lexicons open."""
    begun = False

    def is_opening_comment(line: str) -> bool:
        nonlocal begun
        begun = begun or not re.fullmatch(r";+[^;]*|\s*", line)
        return not begun

    rows = _TABLE.read(file, is_opening_comment)
    margin = min((next(index for index, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [Row(place, cells[margin:]) for place, cells in rows]


def _unnumbered(rows: Sequence[Row]) -> Sequence[Row]:
    """pandas and R save a first column that counts the rows."""
    numbered = len(rows) > 1 and all(len(cells) > 1 and cells[0].isdecimal() for _, cells in rows[1:])
    return [Row(place, cells[len(cells) > 1 :]) for place, cells in rows] if numbered else rows


def _opposites(file: File, rows: Sequence[Row], axes: Collection[Pair]) -> list[Pair]:
    rows = _unnumbered(rows)
    for top, (place, cells) in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if tuple(cells) not in axes and tuple(cells[::-1]) not in axes:
            continue
        # Lists of two lengths are blank at the foot. A gap further up is a word without its opposite.
        full = [row for row in rows[top:] if row is rows[-1] or not _is_half(row.cells)]
        if _may_lack_header(full) and not _POLE_NAMES.issuperset(cells):
            warn_of_titles(file, rows[:top])
            warn(
                f"{file} is read as pairs of opposites, with {cells[0]} and {cells[1]} on {place} as the first. For "
                "two lists under their names, give a row to each word, under the headers list and word."
            )
            filled = ([cell * (cell not in _PADDING) for cell in (*cells, "")] for _, cells in rows[top:])
            return [(first, second) for first, second, *_ in filled]
    return []


def _is_half(cells: Sequence[str]) -> bool:
    return len(cells) <= 2 and sum(cell not in _PADDING for cell in cells) == 1


def _may_lack_header(rows: Sequence[Row]) -> bool:
    """Whether all columns are full, and the first row is written like the others."""
    first, *others = (cells for _, cells in rows)
    if not others or any(len(cells) != len(first) or _PADDING.intersection(cells) for cells in (first, *others)):
        return False
    has_capitals = any(not cell.islower() for cells in others for cell in cells)
    return not any(re.search(r"[_\d]", cell) or (cell[0].isupper() and not has_capitals) for cell in first)


def _table(file: File, rows: Sequence[Row], asked: Collection[str]) -> Mapping[str, Sequence[str]]:
    if not rows:
        return {}
    if rows[0].cells == ["%"]:
        return _liwc(file, rows[1:])
    if all(len(cells) == 1 for _, cells in _unnumbered(rows)[:HEAD_ROWS]):
        is_named = len(rows[0].cells) > 1 and not rows[0].cells[0] and rows[0].cells[1].lower() not in _HEADERS
        if not is_named:
            words, stem = _column(file, _unnumbered(rows)), file.plain_name.stem
            name = words[0] if words[0] in asked and stem not in asked else stem
            if column_key(words[0]) == column_key(name):
                warn(
                    f"{file}: {name} stands for the whole list, and counts as one of its words. If it is only a "
                    f"header, delete it, and call the list {stem}."
                )
            return {name: words}
    top = _TABLE.top(rows)
    warn_of_titles(file, rows[: top.titles])
    header, *body = rows[top.titles :]
    _refuse_marks(file, header, body)
    if columns := _long_columns(header.cells):
        return _long(file, body, *columns)
    if (names := _repeating(rows[top.titles :])) is None:
        return _wide(file, header, body)
    if any(len(row.cells) != 2 for row in [header, *body]):
        raise InputError(
            f"{file}: column {names + 1} repeats its values, as the names of lists do. Head it list, and the column "
            "of words word; or give each list a column, with each word once."
        )
    headed = all(row.cells[names] != header.cells[names] for row in body)
    warn(
        f"{file} is not headed list and word. Column {names + 1} is read as the lists' names, and the other as their "
        f"words{f', after the header on {header.place}' if headed else ''}."
    )
    return _long(file, body if headed else [header, *body], names, 1 - names)


def _refuse_marks(file: File, header: Row, body: Sequence[Row]) -> None:
    """Some lexicons list every word under every category, and mark those that belong."""
    no = _NO - {""} if _long_columns(header.cells) else _NO  # Beside those two, a few crosses are only notes.
    for name, *cells in itertools.zip_longest(header.cells, *(cells for _, cells in body), fillvalue=""):
        marks = {cell.lower() for cell in cells}
        if name and marks & _YES and marks & no and marks <= _YES | _NO:
            raise InputError(
                f"{file}: the column {name!r} seems to mark which words belong to a list. Keep only those, with a row "
                "for each under the headers list and word, and delete the marks."
            )


def _repeating(rows: Sequence[Row]) -> int | None:
    """A column most of whose cells have a like. A list may hold its own name, or some word twice, and is none."""
    for index, column in enumerate(itertools.zip_longest(*(row.cells for row in rows), fillvalue="")):
        counts = Counter(cell for cell in column if cell not in _PADDING)
        if counts.total() >= _FEWEST_ROWS and 3 * len(counts) <= 2 * counts.total():
            return index
    return None


def _wide(file: File, header: Row, body: Sequence[Row]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {name: [] for name in header.cells if name}
    if len(lists) < sum(map(bool, header.cells)):
        raise InputError(f"{file}, {header.place}: two lists have the same name. Rename one.")
    columns = zip(header.cells, *(cells for _, cells in body), strict=False)
    full = [row for row in body if len(row.cells) == len(header.cells) and all(row.cells)]
    nearly_full = len(body) - len(full) <= len(body) // 10 + (len(full) >= _FEWEST_ROWS - 1)
    if nearly_full and _may_lack_header([header, *full]) and all(name not in words for name, *words in columns):
        warn(
            f"{file}, {header.place} names the lists, and is not measured: {some(header.cells)}. If these are words "
            "of the lists, put a row of names above them."
        )
    for place, cells in body:
        for index, word in enumerate(cells):
            name = header.cells[index] if index < len(header.cells) else ""
            if name:
                lists[name].append(word)
            elif word and not (index == 0 and word.isdecimal()):  # pandas and R number the rows.
                raise InputError(
                    f"{file}, {place}: {word!r} stands in a column without a name. Give each list a column, with its "
                    "name on top; or use two columns, headed list and word."
                )
    for words in lists.values():
        while words and words[-1] in _PADDING:
            words.pop()
    return lists


def _long(file: File, rows: Sequence[Row], names: int, words: int) -> dict[str, list[str]]:
    lists, spellings = dict[str, list[str]](), dict[str, str]()
    for place, cells in rows:
        if len(cells) <= max(names, words) or not (cells[names] and cells[words]):
            raise InputError(f"{file}, {place}: expected a list's name and a word. Fill in both.")
        if _long_columns(cells) != (names, words):  # Joined files repeat their header.
            if (first := spellings.setdefault(column_key(cells[names]), cells[names])) != cells[names]:
                raise InputError(f"{file}, {place}: the list {cells[names]!r} is {first!r} above. Spell it one way.")
            lists.setdefault(cells[names], []).append(cells[words])
    return lists


_IN_CONTEXT = re.compile(r"\(\w[^)]*\)|<\w+>")


def _liwc(file: File, rows: Sequence[Row]) -> dict[str, list[str]]:
    """Numbered categories up to a line with %, and then each entry with the numbers of its categories."""
    end = next((index for index, row in enumerate(rows) if row.cells == ["%"]), len(rows))
    names, lists, skipped = dict[int, str](), dict[str, list[str]](), []
    for place, cells in rows[:end]:
        if not (found := re.fullmatch(r"\s*(\d+)\s+(.+?)(?:\s*\(.*)?", " ".join(cells))):
            raise InputError(f"{file}, {place}: expected a category's number and name, or the % that ends them.")
        names[int(found[1])] = found[2]
    for place, cells in rows[end + 1 :]:
        entry, *numbers = filter(None, cells if len(cells) > 1 else re.split(r"\s+(?=[\d\s]+$)", cells[0]))
        if _IN_CONTEXT.search(" ".join(cells)):
            skipped.append(entry)
            continue
        for number in " ".join(numbers).split() or ["none"]:
            if not (number.isdecimal() and int(number) in names):
                raise InputError(f"{file}, {place}: the category of {entry!r} is {number}. Give one that is listed.")
            lists.setdefault(names[int(number)], []).append(entry)
    if skipped:
        warn(f"{file}: entries whose category depends on the words around them are left out: {some(skipped)}.")
    return lists


def read_words(path: Path) -> tuple[str, ...]:
    """An entry may be a phrase, so spaces separate nothing."""
    file = File.of(path)
    return _column(file, _unnumbered(_LIST.read(file)))


def _column(file: File, rows: Sequence[Row]) -> tuple[str, ...]:
    words = []
    for place, cells in rows:
        if len(filled := [cell for cell in cells if cell]) > 1:
            raise InputError(
                f"{file}, {place}: expected one word, but found {some(list(map(repr, filled)))}. Keep one column."
            )
        words.append(" ".join(filled[0].split()))
    top = next((index for index, word in enumerate(words[: MOST_TITLE_ROWS + 1]) if " " not in word), 0)
    if words and words[top].lower() in _HEADERS:
        warn_of_titles(file, rows[:top])
        warn(f"{file}, {rows[top].place}: {words[top]!r} is skipped as a header. To keep it, move it down.")
        del words[: top + 1]
    if not words:
        raise InputError(f"{file} is empty. Give a file with one word on each line.")
    return tuple(words)
