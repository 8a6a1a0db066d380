"""Relation files: Google's questions, BATS, and a user's table of pairs."""

import csv
import re
from collections.abc import Iterable

from firth.corpus.tokens import fold
from firth.errors import InputError, some, warn
from firth.files import File
from firth.relations.relation import Relation

BATS_NAME = re.compile(r"[IDEL]\d\d[ _]\[(.+)\]")


def read_relations(file: File) -> list[Relation]:
    with file.text() as stream:
        lines = [(number, line.strip()) for number, line in enumerate(stream, 1) if line.strip()]
    if not lines:
        raise InputError(f"{file} is empty. Give a file with a pair of words on each line.")
    if lines[0][1].startswith(":"):
        return _google(file, lines)
    name = file.plain_name.stem
    rows = [(number, _cells(line)) for number, line in lines]
    if bats := BATS_NAME.fullmatch(name):
        return [_from_pairs(file, bats[1].replace(" - ", "-"), "BATS", rows)]
    return [_from_pairs(file, name, "custom", rows)]


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;," if mark in line), " ")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter)) if cell.strip()]


def _google(file: File, lines: list[tuple[int, str]]) -> list[Relation]:
    """Sections headed ": name", with a question of four words on each line."""
    sections: dict[str, list[list[str]]] = {}
    for number, line in lines:
        if line.startswith(":"):
            questions = sections.setdefault(line[1:].strip(), [])
        elif len(words := line.split()) == 4:
            questions.append(words)
        else:
            raise InputError(f"{file}, line {number}: a question is four words, but this is {line[:80]!r}.")
    relations = []
    for name, questions in sections.items():
        if not questions:
            raise InputError(f"{file}: the section {name!r} has no question. Remove its heading.")
        pairs: dict[tuple[str, str], int] = {}
        listed = tuple(
            (pairs.setdefault((a, b), len(pairs)), pairs.setdefault((c, d), len(pairs)))
            for a, b, c, d in questions
        )
        relations.append(Relation(name, tuple(pairs), "Google", listed))
    return relations


def _from_pairs(file: File, name: str, dataset: str, rows: Iterable[tuple[int, list[str]]]) -> Relation:
    """The second cell may list answers separated by "/". The first is the pair's; the rest are alternatives."""
    entries: dict[tuple[str, str], tuple[str, list[str]]] = {}
    repeated = []
    for number, cells in rows:
        answers = [answer.strip() for answer in cells[-1].split("/") if answer.strip()] if cells else []
        if len(cells) != 2 or not answers:
            raise InputError(f"{file}, line {number}: expected a pair of words, but found {some(cells)}.")
        key = fold(cells[0]), fold(answers[0])
        if key in entries:
            repeated.append(" ".join(key))
        entries.setdefault(key, (cells[0], answers))
    if repeated:
        warn(f"{file} repeats {some(repeated)}. Each pair counts once.")
    pairs = tuple((left, answers[0]) for left, answers in entries.values())
    return Relation(
        name, pairs, dataset, alternatives=tuple(tuple(answers[1:]) for _, answers in entries.values())
    )
