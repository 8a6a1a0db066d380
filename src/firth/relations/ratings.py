"""Word pairs with people's ratings: WordSim-353, SimLex-999, MEN, or any table of word, word and score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firth.errors import InputError, SettingsError, some, warn
from firth.files import File, PathLike, files_under
from firth.tables.rows import DELIMITERS, Row, delimited_rows, sheet_rows

_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_SCORE_NAMES = ("simlex999", "humanmean", "score", "similarity", "rating", "relatedness", "sim", "mean")
_MEN_LEMMA = re.compile(r".+-[nvj]")
_PROSE = ("readme", "licence", "license", "instructions")


@dataclass(frozen=True)
class Ratings:
    name: str
    pairs: tuple[tuple[str, str], ...]
    scores: tuple[float, ...]


def load_ratings(paths: Sequence[PathLike]) -> list[Ratings]:
    """One dataset for each file, named as the file is. A folder or a zip gives all its files."""
    if not paths:
        raise SettingsError("No ratings were given. Name a file of word, word and score, or a folder.")
    found: list[tuple[str, File]] = []
    for path in map(Path, paths):
        files = dict(files_under(path))
        prose = [name for name, file in files.items() if file.plain_name.name.lower().startswith(_PROSE)]
        if prose and len(files) > 1:
            warn(f"{path}: passed over {some(prose)}.")
            files = {name: file for name, file in files.items() if name not in prose}
        if not files:
            raise InputError(f"{path} holds no files of ratings. Check the path.")
        found += files.items()
    names = [name for name, _ in found]
    return [_read(name if names.count(name) == 1 else str(file), file) for name, file in found]


def _read(name: str, file: File) -> Ratings:
    rows = [row for row in _rows(file) if row.cells and not _is_comment(row.cells)]
    used = {index for row in rows for index, cell in enumerate(row.cells) if cell}
    rows = [Row(place, [cell for index, cell in enumerate(cells) if index in used]) for place, cells in rows]
    start = next((index for index, (_, cells) in enumerate(rows) if _is_rated(cells)), None)
    if start is None:
        raise InputError(f"{file} has no row of two words and a score. Give one rated pair a line.")
    (first, second, score), width = _columns(file, rows[:start], rows[start])
    pairs, scores = [], {}
    for place, cells in rows[start:]:
        cells = cells + [""] * (width - len(cells))
        if len(cells) > width or not (cells[first] and cells[second] and _NUMBER.fullmatch(cells[score])):
            raise InputError(
                f"{file}, {place}: expected two words and a score in {width} columns, but found "
                f"{some([repr(cell) for cell in cells])}. Mend or remove the line."
            )
        pairs.append((cells[first], cells[second]))
        scores[place] = cells[score]
    if all(_MEN_LEMMA.fullmatch(word) for pair in pairs for word in pair):
        pairs = [(left[:-2], right[:-2]) for left, right in pairs]
    return Ratings(name, tuple(pairs), _numbers(file, scores))


def _is_rated(cells: Sequence[str]) -> bool:
    is_header = set(map(_key, cells)) >= {"word1", "word2"} or list(cells) == ["0", "1", "2"]  # As pandas saves.
    return len(cells) > 2 and not is_header and any(map(_NUMBER.fullmatch, [cells[0], *cells[2:]]))


def _is_comment(cells: Sequence[str]) -> bool:
    """A hashtag with a partner and a score is a word."""
    return cells[0].split()[:1] == ["#"] or (cells[0].startswith("#") and not _is_rated(cells))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _columns(file: File, above: Sequence[Row], first: Row) -> tuple[tuple[int, int, int], int]:
    """The columns of the two words and the score, and the table's width, from the rows above it."""
    for index, (_, cells) in enumerate(above):
        keys = [_key(cell) for cell in cells]
        named = [keys.index(name) for name in _SCORE_NAMES if name in keys]
        has_words = "word1" in keys and "word2" in keys
        if len(named) == 1 and (has_words or named[0] == 2):
            if below := above[index + 1 :]:
                raise InputError(f"{file}, {below[0].place}: the pair has no score. Mend or remove the line.")
            left, right = (keys.index("word1"), keys.index("word2")) if has_words else (0, 1)
            return (left, right, named[0]), len(cells)
    if len(first.cells) != 3:
        raise InputError(
            f"{file}, {first.place}: it is not clear which of {len(first.cells)} columns holds the score. "
            "Keep three columns, or add a header that names word1, word2 and one score."
        )
    if above:
        skipped = some([f"{place} ({' '.join(cells)!r})" for place, cells in above])
        warn(f"{file}: took as a title or header, for want of a score: {skipped}.")
    return (0, 1, 2), 3


def _numbers(file: File, scores: dict[str, str]) -> tuple[float, ...]:
    """A comma is a decimal comma, unless the file also has points, or every comma could mark thousands."""
    commas = {place: text for place, text in scores.items() if "," in text}
    thousands = all(re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", text) for text in commas.values())
    if commas and (thousands or any("." in text for text in scores.values())):
        place = next(iter(commas))
        raise InputError(
            f"{file}, {place}: the comma in {commas[place]!r} could mark decimals or thousands. "
            "Write all scores with a decimal point and no other mark."
        )
    return tuple(float(text.replace(",", ".")) for text in scores.values())


def _rows(file: File) -> list[Row]:
    """Text is split at whichever delimiter finds the most rated pairs."""
    if file.plain_name.suffix.lower() == ".xlsx":
        return list(sheet_rows(file))
    with file.text(remedy="Save it as UTF-8.") as stream:
        lines = list(stream)
    spaced = [re.sub(r"[ \t]+", " ", line.strip()) + "\n" for line in lines]
    readings, faults = [], []
    for delimiter in DELIMITERS + " ":
        try:
            rows = list(delimited_rows(file, spaced if delimiter == " " else lines, delimiter))
        except InputError as fault:
            faults.append(fault)
            continue
        # Spaces also cut up "a, b, 1" and its header, so they must win clearly.
        weight = 0.4 if delimiter == " " else 1
        readings.append((weight * sum(_is_rated(row.cells) for row in rows), rows))
    found, best = max(readings, key=lambda reading: reading[0], default=(0, []))
    if faults and not found:
        raise faults[0]
    return best
