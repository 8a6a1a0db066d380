"""The options that name a study's probes and relations."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from firth.base.errors import SettingsError, some, suggest
from firth.base.settings import InFile, PythonOnly, Repeated
from firth.base.wording import column_key
from firth.corpus.tokens import WILDCARD
from firth.engine.settings import StudySettings
from firth.engine.study_file import located, names
from firth.methods.method import Supplier
from firth.probes.association import Axis, Lean, Margin, OfCosines, Pair, Weat, WordList, word_list
from firth.probes.custom import CustomProbe
from firth.relations.lists import Lists, checked_lists, read_lists
from firth.relations.loading import NAMED_SOURCES, source_list
from firth.relations.relation import Relation
from firth.views.lexicon import Lexicon


def _read(listed: Any, base: Path) -> list[str | Path | Relation]:
    entries = listed if isinstance(listed, list) else names("relations", listed, base)
    return [_relation(entry, base) for entry in entries]


def _relation(entry: Any, base: Path) -> str | Path | Relation:
    if isinstance(entry, str):
        return entry if entry in NAMED_SOURCES else located(entry, base)
    try:
        return Relation(**entry)
    except TypeError:
        raise SettingsError(
            'A relation is a path, or a table such as {name = "capitals", pairs = [["oslo", "norway"], ...]}.'
        ) from None


def _in_file(source: str | Path | Relation) -> object:
    if isinstance(source, Relation):
        return dataclasses.asdict(source)
    return source if source in NAMED_SOURCES else Path(source)


RelationSources = Annotated[
    tuple[str | Path | Relation, ...], BeforeValidator(source_list), InFile(_read, lambda each: [*map(_in_file, each)])
]


MOST_WORDS = 500
"""That one number may read."""
PROBE_OPTIONS = ("pairs", "axis", "weat", "probes")
_KINDS: dict[str, Callable[..., OfCosines]] = {"pair": Pair, "axis": Axis, "weat": Weat}


def _several(given: Any) -> list[Any]:
    given = given.tolist() if hasattr(given, "tolist") else given
    return list(given) if isinstance(given, list | tuple) else [given]


def _parts(text: str, mark: str) -> list[str]:
    return [part.strip() for part in text.split(mark) if part.strip()]


def _words(given: Any) -> list[Any]:
    """Text is cut at its commas."""
    return [part for each in _several(given) for part in (_parts(each, ",") if isinstance(each, str) else [each])]


def _pairs(given: Any) -> list[Any]:
    pairs = [_parts(each, ":") if isinstance(each, str) else each for each in _words(given)]
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2 or not all(isinstance(word, str) for word in pair):
            raise SettingsError(
                f"{':'.join(map(str, _several(pair)))} is not two words or lists with a colon between, as in "
                "war:peace,women:work. Values such as firth.Pair belong in probes=."
            )
    return pairs


def _fours(given: Any) -> list[Any]:
    names = [name for each in _several(given) for name in _words(each)]
    if len(names) % 4:
        raise SettingsError(
            f"weat={','.join(map(str, names))} is not four lists. Give two of targets and two of attributes: X,Y,A,B."
        )
    return [names[first : first + 4] for first in range(0, len(names), 4)]


def _lists(given: Any) -> tuple[Path | Lists, ...]:
    if not all(isinstance(each, Mapping | str | os.PathLike) for each in _several(given)):
        raise SettingsError('lists takes files, or names with their words, as in {"kin": ["aunt", "uncle"]}.')
    return tuple(
        checked_lists(each.items(), "lists") if isinstance(each, Mapping) else Path(each) for each in _several(given)
    )


def _read_lists(given: Any, base: Path) -> list[Any]:
    return [located(each, base) if isinstance(each, str) else each for each in _several(given)]


def _probes(given: Any) -> tuple[OfCosines, ...]:
    return tuple(each if isinstance(each, OfCosines) else CustomProbe(each) for each in _several(given))


def _read_probes(given: Any, base: Path) -> Iterator[OfCosines]:
    for entry in _several(given):
        if isinstance(entry, dict) and "own" in entry:
            raise SettingsError(f"The probe {entry['own']} is written in Python, so this study must be run from there.")
        try:
            ((kind, lists),) = entry.items()
            yield _KINDS[kind](*lists)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise SettingsError('A probe is a table such as {pair = ["war", ["peace", "truce"]]}.') from None


def _written(probe: OfCosines) -> dict[str, object]:
    if isinstance(probe, CustomProbe):
        return {"own": probe.name}
    return {type(probe).__name__.lower(): [each.words for each in probe.lists]}


Pairs = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_pairs), Repeated]


class ProbeSettings(StudySettings):
    pairs: Pairs = Field(default=(), description="measure the cosine of each pair of words or lists: A:B,C:D")
    axis: Pairs = Field(default=(), description="measure each of --words by its cosine with A minus that with B: A:B")
    words: Annotated[tuple[str, ...], BeforeValidator(_words), Repeated] = Field(
        default=(), description="the words or lists that are placed on the axis"
    )
    weat: Annotated[tuple[tuple[str, str, str, str], ...], BeforeValidator(_fours), Repeated] = Field(
        default=(), description="measure the WEAT effect size of the targets X and Y on the attributes A and B: X,Y,A,B"
    )
    lists: Annotated[tuple[Path | Lists, ...], PlainValidator(_lists), InFile(_read_lists), Repeated] = Field(
        default=(), description="a file of named word lists: JSON, TOML or a table. A name stands wherever a word may"
    )
    probes: Annotated[
        tuple[OfCosines, ...],
        PlainValidator(_probes),
        InFile(lambda given, base: [*_read_probes(given, base)], lambda probes: [*map(_written, probes)]),
        PythonOnly,
    ] = Field(default=(), description="probes as values: firth.Pair, firth.Axis, firth.Weat or your own")

    @model_validator(mode="after")
    def _an_axis_has_words(self) -> "ProbeSettings":
        if bool(self.axis) != bool(self.words):
            raise SettingsError("axis and words go together, as in --axis she:he --words nurse,judge.")
        return self

    @property
    def has_probes(self) -> bool:
        return any(getattr(self, name) for name in PROBE_OPTIONS)

    def word_lists(self) -> Lists:
        asked = {*itertools.chain(self.words, *self.pairs, *self.axis, *self.weat, *(p.words for p in self.probes))}
        found = [read_lists(each, self.axis, asked) if isinstance(each, Path) else Lists(each) for each in self.lists]
        lists = checked_lists([item for each in found for item in each.items()], "lists") if found else Lists()
        lists.opposites = [pairs for each in found for pairs in each.opposites]
        return lists

    def probes_in(self, lexicon: Lexicon, lists: Lists) -> tuple[list[OfCosines], list[str]]:
        """On the words as a corpus or vectors spell them, and with what must be said of that."""
        if not self.has_probes:
            return [], []
        paired, notes = Lists(lists), []
        for pairs in lists.opposites:  # A word without its opposite would tilt the axis to its own topic.
            whole = [pair for pair in pairs if all(map(lexicon.has, pair))]
            problem = f"a {lexicon.usable} on one side or both"
            if not whole:
                raise SettingsError(f"Every pair of opposites of {':'.join(pairs[0])} lacks {problem}. Give others.")
            paired.update(zip(pairs[0], zip(*whole, strict=True), strict=True))
            if halves := [":".join(pair) for pair in pairs if pair not in whole]:
                notes.append(f"These opposites are left out, since they lack {problem}: {some(halves, 50)}.")
        return _respelled(self.all_probes(paired, lexicon.expanded), lexicon.spell), [*lexicon.notes(), *notes]

    def all_probes(self, lists: Lists, expanded: Callable[[Iterable[str]], list[str]] = list) -> list[OfCosines]:
        """With the lists' names looked up, and each word on an axis as a probe of its own."""

        def looked_up(given: WordList) -> WordList:
            words = dict.fromkeys(expanded(word for entry in given.words for word in lists.get(entry, [entry])))
            return WordList(given.name, tuple(words), given.name in lists)

        given: list[OfCosines] = [*itertools.starmap(Pair, self.pairs), *itertools.starmap(Weat, self.weat)]
        given += [*(Axis(*poles, self.words) for poles in self.axis), *self.probes]
        if not given:
            raise SettingsError("Give something to measure: --pairs A:B, --axis A:B --words W,W or --weat X,Y,A,B.")
        probes: dict[str, OfCosines] = {}
        for probe in [part for each in given for part in _apart(each, looked_up)]:
            if len(probe.words) > MOST_WORDS:
                raise SettingsError(f"{probe.name} reads {len(probe.words):,} words, and the limit is {MOST_WORDS}.")
            if isinstance(probe, Weat) and len(set(probe.sides[0])) < 3:
                raise SettingsError(
                    f"The WEAT {probe.name} needs lists of targets, which --lists names. Lists: {some([*lists]) or 0}."
                )
            if probes.setdefault(probe.name, probe) != probe:
                raise SettingsError(f"Two different probes are named {probe.name}. Give their lists, or them, names.")
        return list(probes.values())


def _apart(probe: OfCosines, looked_up: Callable[[WordList], WordList]) -> Iterator[OfCosines]:
    if isinstance(probe, Axis):
        first, second = map(looked_up, probe.lists[:2])
        for scored in map(looked_up, map(word_list, probe.lists[2].words)):
            if scored.name not in scored.words and len({*first.words, *second.words, *scored.words}) <= MOST_WORDS:
                yield Lean(first, second, scored)
            yield from (Lean(first, second, word) for word in scored.words)
    else:
        yield probe if isinstance(probe, CustomProbe) else probe.over(map(looked_up, probe.lists))


def _respelled(probes: Sequence[OfCosines], spell: Callable[[Sequence[str]], list[str]]) -> list[OfCosines]:
    """On the words as a corpus or vectors spell them. Their names stay as they were typed."""
    typed = list(dict.fromkeys(word for probe in probes for word in probe.words))
    spelled = dict(zip(typed, spell(typed), strict=True))
    return [
        probe.over(
            dataclasses.replace(each, words=tuple(dict.fromkeys(spelled[word] for word in each.words)))
            for each in probe.lists
        )
        for probe in probes
    ]


def in_vocabulary(
    probes: Sequence[OfCosines],
    known: Container[str],
    lists: Lists,
    method: Supplier,
    needs: str,
    usable: Callable[[OfCosines], object] = bool,
) -> tuple[dict[str, OfCosines], list[str]]:
    """The probes by name, on the words that the models will have, and warnings. `needs` says what a probe needs."""
    place = f"the vocabulary at --min-count {method.min_count}"
    place += f" and --max-words {method.max_words}" if method.max_words else ""
    absent = list(dict.fromkeys(word for probe in probes for word in probe.words if word not in known))
    held = {probe.name: kept for probe in probes if (kept := _held_to(probe, known)) and usable(kept)}
    worded = [probe for probe in probes if probe.name in held or not isinstance(probe, Margin)]
    warnings = list(check_words(worded, absent, lists, place)) if worded else []
    if dropped := [probe.name for probe in probes if probe.name not in held]:
        warnings.append(f"Too few different words are in {place} to measure {some(dropped)}. {needs}")
        if not held:
            raise SettingsError(warnings[-1])
    return held, warnings


def _held_to(probe: OfCosines, known: Container[str]) -> OfCosines | None:
    """The probe on those of its words that are known, if they are enough."""
    lists = [
        dataclasses.replace(each, words=tuple(word for word in each.words if word in known)) for each in probe.lists
    ]
    if not all(each.words for each in lists):
        return None
    held = probe.over(lists)
    too_few = isinstance(held, Weat) and len(held.sides[0]) < 3
    return None if too_few or not all(each.words for each in held.lists) else held


def check_words(probes: Sequence[OfCosines], absent: list[str], lists: Lists, place: str) -> Iterator[str]:
    unknown = set(absent)
    gone = [[each.name for each in probe.lists if unknown.issuperset(each.words)] for probe in probes]
    names = list(dict.fromkeys(itertools.chain(*gone)))
    mistyped = [name for name in names if name not in lists]
    hint = f" If {mistyped[0]} is meant as a list: {suggest(mistyped[0], lists)}" if lists and mistyped else ""
    if all(gone):
        raise SettingsError(f"Nothing can be measured, since {place} lacks {some(names)}. Check the spelling.{hint}")
    if plain_words := [word for word in absent if not WILDCARD.search(word)]:
        yield f"Not in {place}: {some(plain_words, 20)}.{hint}"
    yield from _unused(probes, lists)
    for probe in [probe for probe in probes if not isinstance(probe, CustomProbe)]:
        if shared := [word for word in probe.words if sum(word in each.words for each in probe.lists) > 1]:
            yield f"{probe.name} has {some(shared)} in two places, so it partly measures a word against itself."


def _unused(probes: Sequence[OfCosines], lists: Lists) -> Iterator[str]:
    """A name that misses its list is measured as a word, and the corpus may well have that word."""
    typed = {text for probe in probes for each in probe.lists for text in (each.name, *each.words)}
    unused = {column_key(name): name for name, words in lists.items() if name not in typed and set(words) - typed}
    plain = dict.fromkeys(each.name for probe in probes for each in probe.lists if not each.named)
    missed = [(word, unused[column_key(word)]) for word in plain if column_key(word) in unused]
    for word, name in missed:
        yield f"“{word}” is measured as a word. For the list, write {name}."
    if lists and not missed and len(unused) == len(lists):
        yield f"No probe names a list, so each name is measured as a word. The lists are {some([*lists])}."
