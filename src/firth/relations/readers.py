"""Relation files: Google's questions, BATS, and a user's table of pairs."""

import re
from collections.abc import Iterable
from dataclasses import replace

from firth.corpus.tokens import fold
from firth.errors import InputError, some, warn
from firth.files import File
from firth.relations.relation import Relation
from firth.relations.table import MOST_TITLE_ROWS, PAIRS, pair_rows
from firth.tables.layout import warn_of_titles
from firth.tables.rows import Row

BATS_NAME = re.compile(r"[IDEL]\d\d[ _]\[(.+)\]")
_PROMPT = re.compile(r'[\s"]*#\s*prompt\s*:(.*\{[ab]\}.*?)[\s,;"]*', re.IGNORECASE)


def read_relations(file: File) -> list[Relation]:
    """A comment such as "# prompt: {a} is in {b}" gives all the file's relations that prompt."""
    prompts: list[str] = []

    def take_prompt(line: str) -> bool:
        found = _PROMPT.fullmatch(line)
        prompts.extend([found[1]] if found else [])
        return bool(found)

    relations = _relations(file, PAIRS.read(file, take_prompt))
    try:
        return [replace(relation, prompts=tuple(prompts)) for relation in relations]
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _relations(file: File, rows: list[Row]) -> list[Relation]:
    if not rows:
        raise InputError(f"{file} is empty. Give a file with a pair of words on each line.")
    for start, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        following = next((words for words in map(_words, rows[start:]) if not words[0].startswith(":")), [])
        if _words(row)[0].startswith(":") and (start == 0 or len(following) == 4):
            warn_of_titles(file, rows[:start])
            return _google(file, rows[start:])
    name = file.plain_name.stem
    if bats := BATS_NAME.fullmatch(name):
        return [_from_pairs(file, bats[1].replace(" - ", "-"), "BATS", pair_rows(file, rows))]
    return [_from_pairs(file, name, "custom", pair_rows(file, rows))]


def _words(row: Row) -> list[str]:
    """A row's cells, or the words of its only cell."""
    cells = [cell for cell in row.cells if cell]
    return cells if len(cells) > 1 else cells[0].split()


def _google(file: File, rows: Iterable[Row]) -> list[Relation]:
    """Sections headed ": name", with a question of four words on each line."""
    sections: dict[str, list[list[str]]] = {}
    for row in rows:
        words = _words(row)
        line = " ".join(words)
        if line.startswith(":"):
            questions = sections.setdefault(line[1:].strip(), [])
        elif len(words) == 4:
            questions.append(words)
        else:
            raise InputError(f"{file}, {row.place}: a question is four words, but this is {line[:80]!r}.")
    if not any(sections.values()):
        raise InputError(f"{file} has headings but no question. Put four words on each line below a heading.")
    relations = []
    for name, questions in sections.items():
        if not questions:
            warn(f"{file}: the section {name!r} has no question, and is left out.")
            continue
        pairs: dict[tuple[str, str], int] = {}
        listed = tuple(
            (pairs.setdefault((a, b), len(pairs)), pairs.setdefault((c, d), len(pairs))) for a, b, c, d in questions
        )
        relations.append(Relation(name, tuple(pairs), "Google", listed))
    return relations


def _from_pairs(file: File, name: str, dataset: str, rows: Iterable[Row]) -> Relation:
    """The second cell lists answers separated by "/". The first is the pair's, the rest alternatives."""
    entries: dict[tuple[str, str], tuple[str, list[str]]] = {}
    repeated = []
    for place, cells in rows:
        answers = [answer.strip() for answer in cells[-1].split("/") if answer.strip()]
        if not answers:
            raise InputError(f"{file}, {place}: expected a pair of words, but found {some(cells)}.")
        key = fold(cells[0]), fold(answers[0])
        if key in entries:
            repeated.append(" ".join(key))
        entries.setdefault(key, (cells[0], answers))
    if repeated:
        warn(f"{file} repeats {some(repeated)}. Each pair counts once.")
    pairs = tuple((left, answers[0]) for left, answers in entries.values())
    alternatives = tuple(tuple(answers[1:]) for _, answers in entries.values())
    try:
        return Relation(name, pairs, dataset, alternatives=alternatives)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
