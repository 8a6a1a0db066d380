"""Vectors as R, pandas and spreadsheets save them: a row for each word, under column names or none."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from firth.errors import InputError, some, warn
from firth.files import File
from firth.tables.layout import HEAD_LINES, Layout, warn_of_titles
from firth.tables.rows import Row
from firth.vectors.rows import BLOCK_ROWS, HEADER, Block, check_are_words, is_number, not_vectors

_LABELS = re.compile(r"(?:word|token|term|vocab|key|name|label|lemma|index|id|unnamed: 0)s?", re.IGNORECASE)
_QUOTED = re.compile(r'\s*".+"\s')
_ESCAPED_BY_R = re.compile(r'(?<![^\t;, ])"((?:[^"]|(?<=\\)")*)"(?![^\t;, \n])')
_BARE_QUOTE = re.compile(r'(?<![^ ])"[^\s"]*(?=\s)')


def is_table(first: str, second: str, header: bool | None) -> bool:
    """Whether a file that starts with these lines is neither word2vec's nor GloVe's."""
    cells, below = first.split(), second.split()
    if HEADER.fullmatch(first.rstrip("\n")):  # pandas names two columns 0 and 1.
        return header is not False and cells == ["0", "1"] and len(below) > 2
    if header or (header is None and _numbers_the_columns(cells, below)):
        return True
    ends_in_numbers = len(cells) > 1 and all(map(is_number, cells[1:][-2:]))
    return not ends_in_numbers or bool(_QUOTED.match(first) and _QUOTED.match(second))


def table_rows(lines: Iterable[str], file: File, limit: int | None, header: bool | None) -> Iterator[Block]:
    cut = Layout(lambda cells: False, _is_vector).split(file, map(_requoted, lines))
    rows = (row for each in cut if (row := Row.of(*each)).cells)
    head = list(itertools.islice(rows, HEAD_LINES))
    if not (sample := [cells for _, cells in head if _is_vector(cells)]):
        raise not_vectors(file, *((head[0].place, " ".join(head[0].cells)) if head else ("line 1", "")))
    widths = Counter(map(len, sample))
    usual = max(reversed(sample), key=lambda cells: widths[len(cells)])  # The first may be the header.
    start = _first_vector(file, head, usual, header)
    names = [""] * (len(usual) - len(head[start - 1].cells)) + head[start - 1].cells if start else []
    word, numbers = _columns(file, [cells for _, cells in head[start:] if len(cells) == len(usual)] or [usual], names)
    wanted = itertools.islice(itertools.chain(head[start:], rows), limit)
    while batch := list(itertools.islice(wanted, BLOCK_ROWS)):
        yield _block(file, batch, word, numbers, len(usual))


def _requoted(line: str) -> str:
    """R's write.table puts a backslash before a quotation mark in a word, or with quote=FALSE leaves it bare."""
    if '\\"' in line:
        line = _ESCAPED_BY_R.sub(lambda cell: '"' + cell[1].replace('\\"', '""') + '"', line)
    spaced = line.count('"') == 1 and _is_vector(line.split())
    return _BARE_QUOTE.sub(r'""\g<0>"', line) if spaced else line


def _is_value(cell: str) -> bool:
    return is_number(cell.replace(",", "."))


def _is_vector(cells: Sequence[str]) -> bool:
    """Numbers, a word, and perhaps the row's name."""
    values = sum(map(_is_value, cells))
    return values >= max(2, sum(bool(cell.strip()) for cell in cells) - 2)


def _counts(cells: Sequence[str]) -> bool:
    numbers = list(filter(_is_value, cells))
    return len(numbers) > 1 and any(numbers == [str(start + n) for n in range(len(numbers))] for start in (0, 1))


def _numbers_the_columns(cells: Sequence[str], below: Sequence[str]) -> bool:
    """pandas' header `word,0,1,2` differs from a vector only in its label, or in counting on for long."""
    labelled = all(_LABELS.fullmatch(cell) for cell in cells if cell and not _is_value(cell))
    fractions = any(_is_value(cell) and not cell.lstrip("-").isdecimal() for cell in below)
    return bool(below) and _counts(cells) and (labelled or (len(cells) > 4 and fractions))


def _first_vector(file: File, head: Sequence[Row], usual: Sequence[str], header: bool | None) -> int:
    """The index of the row below the header, or 0. R leaves the header's first cell out, and pandas leaves it empty."""
    if header is False:
        return 0
    for index, (place, cells) in enumerate(head):
        fits = len(usual) - len(cells) in (0, 1)
        named = not any(_is_value(cell) or cell == "NA" for cell in cells) and sum(map(bool, cells)) > 1
        if fits and (header or named or _numbers_the_columns(cells, usual)):
            warn_of_titles(file, head[:index])
            if not (header or named) and cells[0] and len(cells) == len(usual):
                warn(f"{file}, {place} is skipped as a header. If it is the vector of {cells[0]!r}, give --no-header.")
            return index + 1
        if _is_vector(cells):
            if index == 0 and _counts(cells):
                warn(f"{file}, {place} is read as the vector of {cells[0]!r}. If it is a header, give --header.")
            break
    return 0


def _columns(file: File, rows: Sequence[Sequence[str]], names: Sequence[str]) -> tuple[int, slice]:
    """The words' column and the numbers' columns. Row names may come first, and the words last."""
    columns = list(zip(*rows, strict=True))
    texts = [
        index
        for index, column in enumerate(columns)
        if 2 * sum(cell not in ("", "NA") and not _is_value(cell) for cell in column) >= len(column)
    ]
    word = texts[-1] if texts else 0
    words = columns[word]
    if word < len(columns) - 1:
        numbers = slice(word + 1, len(columns))
    else:
        has_row_names = not names[0] if names else all(map(_is_row_number, columns[0]))
        numbers = slice(1 if has_row_names or 0 in texts else 0, word)
    row_names = all(column == words or all(map(_is_row_number, column)) for column in columns[: numbers.start])
    if not row_names or (not texts and _counts(words)):
        raise InputError(
            f"{file} does not look like word vectors: no single column holds the words, in rows such as "
            f"{some(rows[0], 4)}. Save a row for each word, with the word first and then only its numbers."
        )
    check_are_words([word.replace(" ", "_").replace(",", ".") or "_" for word in words], file)
    _check_names(file, names[numbers])
    return word, numbers


def _is_row_number(cell: str) -> bool:
    return not cell or cell.isdecimal()


def _check_names(file: File, names: Sequence[str]) -> None:
    """A column of counts or ids would pass for a dimension, and outweigh all the others."""
    stems = [re.sub(r"\d+", "0", name) for name in names]
    for usual, count in Counter(stems).most_common(1):
        if count > 1 and (odd := [repr(name) for name, stem in zip(names, stems, strict=True) if stem != usual]):
            raise InputError(
                f"{file}: {some(odd)} is not named like the dimensions, such as {names[stems.index(usual)]!r}. "
                "Remove that column, or name it like them if it is one."
            )


def _block(file: File, batch: Sequence[Row], word: int, numbers: slice, width: int) -> Block:
    dim = numbers.stop - numbers.start
    try:
        if any(len(cells) != width for _, cells in batch):
            raise ValueError
        lines = ["\t".join(cells[numbers]).replace(",", ".") for _, cells in batch]
        with np.errstate(over="ignore"):
            matrix = np.loadtxt(lines, np.float32, comments=None, delimiter="\t", ndmin=2).reshape(len(batch), dim)
    except ValueError:
        if len(batch) > 1:
            for one in batch:
                _block(file, [one], word, numbers, width)
        place, cells = batch[0]
        odd = [repr(cell[:40]) for cell in cells[numbers] if not _is_value(cell)]
        found = some(odd, 3) if odd and len(cells) == width else f"{len(cells):,} cell(s) starting {cells[0][:40]!r}"
        raise InputError(
            f"{file}, {place}: expected a word and {dim:,} numbers such as -0.25, but found {found}. "
            "Mend or remove the line."
        ) from None
    return Block([cells[word] for _, cells in batch], matrix, lambda index: batch[index].place)
