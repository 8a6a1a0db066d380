"""What an attribution study's jobs record: what a probe would give without some text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from firth.base.progress import counting
from firth.base.settings import Ints, Packed
from firth.engine.jobs import Evaluation, Workspace
from firth.methods.counts import windows
from firth.methods.method import Method
from firth.methods.training import Floats, Model, Response, Training
from firth.probes.association import OfCosines, WordList
from firth.probes.custom import CustomProbe
from firth.studies.attribution.contexts import FLOATS_AT_ONCE, OfContexts, Removals, Witnessed
from firth.studies.attribution.design import SENTENCES, Units
from firth.studies.quotes import Quote, source_of
from firth.views.uses import Uses, find_uses


def learned_from(training: Training, words: Sequence[str]) -> dict[str, Uses]:
    """The uses that have a word of the vocabulary beside them. The others teach a model nothing."""
    found = find_uses(training.view, words)
    return {word: uses[windows(training, uses, 1).max(axis=(1, 2)) >= 0] for word, uses in found.items()}


def each_alone(uses: dict[str, Uses], units: Units) -> tuple[Ints, Removals]:
    """The units that hold these uses, and a removal for each."""
    numbers = np.unique(np.concatenate([units.of(found) for found in uses.values()]))
    return numbers, {word: (found, np.searchsorted(numbers, units.of(found))) for word, found in uses.items()}


class Predictor:
    def __init__(self, method: Method, training: Training, model: Model, words: Sequence[str]) -> None:
        self.vectors, self.uses = model.vectors, learned_from(training, words)
        self._influence = method.influence(training, model)
        self._responses: dict[str, Response] = {}

    def measured(self, probe: OfCosines) -> tuple[OfCosines, dict[str, float]]:
        """The probe and its numbers, of which there are none if a word has no vector."""
        known = all(self.vectors.present[self.vectors.rows(word, exact=True)].any() for word in probe.words)
        return probe, probe(self.vectors) if known else {}

    def changes(self, probe: OfCosines, removals: Removals, count: int) -> dict[str, Floats]:
        """Each number's change under each of `count` removals; NaN under one that takes all uses of a word."""
        self._prepare(probe.words)
        start = np.array([self.vectors[word] for word in probe.words], np.float64)
        score = probe.moving(self.vectors)
        before = score(start[None])
        changes = {name: np.full(count, np.nan) for name in before}
        ordered = {}
        for word, (uses, numbers) in removals.items():
            order = np.argsort(numbers, kind="stable")
            ordered[probe.words.index(word), word] = uses[order], numbers[order]

        size = max(1, FLOATS_AT_ONCE // max(start.size, len(start) ** 2))
        for first in counting(range(0, count, size), "Predicting"):
            versions = np.repeat(start[None], min(size, count - first), axis=0)
            whole = np.ones(len(versions), np.bool_)
            for (place, word), (uses, numbers) in ordered.items():
                part = slice(*np.searchsorted(numbers, [first, first + size]))
                touched, groups, taken = np.unique(numbers[part] - first, return_inverse=True, return_counts=True)
                if len(touched):
                    versions[touched, place] += self._responses[word](uses[part], groups, len(touched))
                    whole[touched[taken == len(self.uses[word])]] = False
            after = score(versions[whole]) if whole.any() else {}
            for name in after.keys() & before.keys():
                changes[name][first + np.flatnonzero(whole)] = after[name] - before[name]
        return changes

    def _prepare(self, words: Sequence[str]) -> None:
        """The words of the probe before are kept if this one shares them, as those on one axis do."""
        self._responses = {word: self._responses[word] for word in words if word in self._responses}
        for word in counting([word for word in words if word not in self._responses], "Preparing"):
            self._responses[word] = self._influence(self.vectors.row(word), self.uses[word])


@dataclass(frozen=True)
class Predicted:
    """One probe on one model."""

    units: Ints
    """Those that hold one of its words, in rising order."""
    values: dict[str, float]
    effects: dict[str, Packed]
    reads_others: bool = False
    """Whether it depends on words that it does not name, whose vectors are not moved."""
    lists: list[WordList] = field(default_factory=list)
    """As they were measured, where that is not as they were planned."""


@dataclass(frozen=True)
class Effects(Evaluation[dict[str, Predicted]]):
    """The change in each probe without each unit. A probe with a word that has no vector is left out."""

    filed_as = "Effects"

    unit: str
    digest: str
    probes: tuple[OfCosines, ...]
    contexts: Witnessed | None = None

    def take(self, work: Workspace) -> dict[str, Predicted]:
        units, predictor, found = Units(work.view, self.unit), _predictor(work, self.probes, self.contexts), {}
        for asked, (probe, values) in zip(self.probes, map(predictor.measured, self.probes), strict=True):
            if np.isfinite(list(values.values())).any():
                numbers, removals = each_alone({word: predictor.uses[word] for word in probe.words}, units)
                effects = predictor.changes(probe, removals, len(numbers))
                wider = False
                if isinstance(probe, CustomProbe) and isinstance(predictor, Predictor):
                    wider = probe.reads_others(predictor.vectors)
                lists = [] if probe.lists == asked.lists else list(probe.lists)
                found[asked.name] = Predicted(numbers, values, dict(effects), wider, lists)
        return found


def _predictor(work: Workspace, probes: Sequence[OfCosines], contexts: Witnessed | None) -> Predictor | OfContexts:
    words = [word for each in probes for word in each.words]
    if contexts:
        return OfContexts(work, contexts, words)
    return Predictor(work.method, work.training, work.shared_model, words)


@dataclass(frozen=True)
class Removed:
    """A set of units that a twin is trained without."""

    filed_as = "Removed"

    kind: str
    """top, bottom or random."""
    units: tuple[int, ...]
    documents: int
    tag: str
    """Of the jobs that train those twins."""


@dataclass(frozen=True)
class Question:
    filed_as = "Question"

    probe: OfCosines
    number: str
    listed: tuple[int, ...]
    sets: tuple[Removed, ...]


@dataclass(frozen=True)
class Detail:
    """Of one number on one model."""

    sets: list[Removed]
    predicted: list[float]
    """For each set as a whole, which is not quite the sum over its units."""
    by_word: Packed
    """For each listed unit and each word, the change if only that word's vector moves."""
    sentences: Ints
    """Those of the listed units that hold a word of the probe."""
    units: Ints
    effects: Packed


@dataclass(frozen=True)
class Details(Evaluation[dict[str, Detail]]):
    filed_as = "Details"

    unit: str
    digest: str
    questions: tuple[Question, ...]
    contexts: Witnessed | None = None

    def take(self, work: Workspace) -> dict[str, Detail]:
        units, sentences = Units(work.view, self.unit), Units(work.view, SENTENCES)
        predictor = _predictor(work, [question.probe for question in self.questions], self.contexts)
        return {each.number: _detail(each, predictor, units, sentences) for each in self.questions}


def _detail(question: Question, predictor: Predictor | OfContexts, units: Units, sentences: Units) -> Detail:
    def inside(word: str, sets: Sequence[Sequence[int]]) -> tuple[Uses, Ints]:
        """The word's uses in each set in turn, and the set's place for each."""
        holders = units.of(predictor.uses[word])
        parts = [np.flatnonzero(np.isin(holders, each)) for each in sets]
        chosen = np.concatenate([np.empty(0, np.int64), *parts])
        return predictor.uses[word][chosen], np.repeat(np.arange(len(sets)), list(map(len, parts)))

    def changes(removals: Removals, count: int) -> Packed:
        return predictor.changes(question.probe, removals, count).get(question.number, np.full(count, np.nan))

    sets, listed, words = question.sets, question.listed, list(dict.fromkeys(question.probe.words))
    together = {word: inside(word, [each.units for each in sets]) for word in words}
    alone = {word: inside(word, [[unit] for unit in listed]) for word in words}
    apart = {word: (uses, places * len(words) + words.index(word)) for word, (uses, places) in alone.items()}
    numbers, removals = each_alone({word: uses for word, (uses, _) in alone.items()}, sentences)
    owners = np.empty_like(numbers)
    for uses, places in removals.values():
        owners[places] = units.of(uses)
    predicted, by_word = changes(together, len(sets)).tolist(), changes(apart, len(listed) * len(words))
    return Detail(list(sets), predicted, by_word, numbers, owners, changes(removals, len(numbers)))


@dataclass(frozen=True)
class Sources:
    documents: Ints
    units: Ints
    """Each document's; under sentences, the number of its first sentence."""
    metadata: dict[str, list[str]]


@dataclass(frozen=True)
class Catalogue(Evaluation[Sources]):
    """The documents of the study."""

    filed_as, quotes = "Catalogue", True

    unit: str

    def take(self, work: Workspace) -> Sources:
        units = Units(work.view, self.unit)
        numbers = work.corpus.document_offsets if self.unit == SENTENCES else units.of_document
        table = work.corpus.metadata().iloc[units.documents]
        metadata = {str(name): ["" if value.isspace() else value for value in table[name].tolist()] for name in table}
        return Sources(units.documents, numbers[units.documents], metadata)


@dataclass(frozen=True)
class Quoted(Evaluation[list[Quote]]):
    filed_as, quotes = "Quoted", True

    sentences: tuple[int, ...]

    def take(self, work: Workspace) -> list[Quote]:
        """Whole, since the probe's words may stand anywhere in them."""
        found = work.corpus.quote(self.sentences)
        return [Quote(each["sentence"], each["text"], each["document"], source_of(each["metadata"])) for each in found]
