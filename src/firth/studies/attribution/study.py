"""An attribution study's options and rounds: predict under each seed, retrain without the chosen sets, and quote."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import scipy.sparse as sparse
from pydantic import Field

from firth.base.errors import SettingsError
from firth.base.keys import filed_as
from firth.base.settings import Choices, Several
from firth.base.wording import counted
from firth.engine.jobs import Job, Probed, Setup, TrainingRecord
from firth.engine.planning import Inputs, Plan, Results, Round
from firth.engine.settings import Methods
from firth.engine.vector_files import VectorFiles
from firth.methods.listed import METHODS
from firth.methods.method import Method, Supplier
from firth.methods.svd_ppmi import SvdPpmi
from firth.methods.training import Training
from firth.probes.association import FEWEST_ANSWERS, Margin, OfCosines
from firth.relations.loading import load_relations
from firth.studies.attribution.analysis import FIRST, SMALLER, AttributionResults, Explained
from firth.studies.attribution.contexts import FLOATS_AT_ONCE, Remeasured, Witnessed
from firth.studies.attribution.design import (
    BOTTOM,
    DOCUMENTS,
    SENTENCES,
    TOP,
    Asked,
    Chooser,
    Design,
    Units,
    smaller_sizes,
    usual_sizes,
)
from firth.studies.attribution.jobs import (
    Catalogue,
    Details,
    Effects,
    Question,
    Quoted,
    Removed,
    learned_from,
)
from firth.studies.probing import MOST_WORDS, ProbeSettings, RelationSources, in_vocabulary
from firth.studies.slicing import Cut, Described, SliceSettings
from firth.studies.spaces import SPACE_DEFAULTS, SpaceFile, SpaceSettings
from firth.views.lexicon import Lexicon
from firth.views.recipes import Baseline
from firth.views.uses import Uses, find_uses
from firth.views.view import View, column_named, only_documents, values_in

_ATTRIBUTING = [name for name, method in METHODS.items() if method.has_influence()]


class Attribution(ProbeSettings):
    """Predict how each document moves a result, and check the prediction by retraining."""

    command = "attribute"

    relations: RelationSources = Field(
        default=(), description="measure the margin of these analogy relations: builtin, google, or files or folders"
    )
    only: Several[str] = Field(default=(), description="only these relations")
    unit: str = Field(
        default=DOCUMENTS, description="what is removed: documents, sentences, or the values of this metadata column"
    )
    by: str | None = Field(default=None, description="also sum the effects by the values of this metadata column")
    method: Annotated[Methods, Choices(_ATTRIBUTING)] = Field(
        default=(SvdPpmi(),), description="training method, or several"
    )
    seeds: int = Field(
        default=3, ge=1, le=1000, description="average over the seeds 1 to this, if the method has seed noise"
    )
    measure: Literal["vectors", "contexts"] = Field(
        default="vectors",
        description="explain the trained model's own cosines, or those of contexts that associate gives",
    )
    vectors: SpaceFile = Field(
        default=None, description="under --measure contexts, a file of vectors that supplies the space"
    )
    group: str | None = Field(
        default=None, description="under --measure contexts, the column of witnesses, as in associate"
    )
    keep_copies: bool = Field(default=False, description="under --measure contexts, count every copy of a document")
    check: bool = Field(default=True, description="retrain without the top, the bottom and random units")
    sizes: Several[Annotated[int, Field(ge=1)]] = Field(
        default=(), description="units in the sets that are checked (default: 3,10,30, or fewer of few units)"
    )
    random_sets: int = Field(default=5, ge=2, le=100, description="random sets that are checked at each size")

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        reasons = {} if given.get("relations") else {"only": "it chooses among --relations"}
        if given.get("measure") != "contexts":
            asked = [name for name in ("vectors", "group", "keep_copies") if given.get(name)]
            reasons |= dict.fromkeys(asked, "it is for --measure contexts")
        elif given.get("vectors"):
            reasons |= SpaceSettings.ruled_out(given)
        if given.get("check") is False:
            reasons |= dict.fromkeys(["sizes", "random_sets"], "the check is turned off")
        return reasons

    @classmethod
    def completed(cls, given: dict[str, Any]) -> tuple[dict[str, Any], Mapping[str, Any]]:
        return given, SPACE_DEFAULTS if given.get("measure") == "contexts" else {}

    @property
    def trainers(self) -> tuple[Method, ...]:
        return () if self.vectors else self.method


MOST_ROWS = 20_000_000
MANY_MODELS = 300


def plan(study: Attribution, inputs: Inputs) -> Iterator[Plan]:
    if unable := [method.name for method in study.method if not method.has_influence()]:
        raise SettingsError(f"The method {unable[0]} cannot predict what a text does to its vectors. Choose another.")
    lists = study.word_lists()
    relations = load_relations(study.relations, study.only) if study.relations else []
    if not (relations or study.has_probes):
        raise SettingsError(
            "Give something to explain: --pairs A:B, --axis A:B --words W,W, --weat X,Y,A,B or --relations FILE."
        )
    typed = study.all_probes(lists) if study.has_probes else []
    for relation in relations:
        if relation.name in [probe.name for probe in typed]:
            raise SettingsError(f"A probe and a relation are both named {relation.name}. Rename one.")
        if len(relation.words) > MOST_WORDS:
            raise SettingsError(f"{relation.name} has {len(relation.words):,} words, and the limit is {MOST_WORDS}.")
    entries = [word for words in (*(p.words for p in typed), *(r.words for r in relations)) for word in words]
    if not study.corpora:
        raise SettingsError("Give a corpus whose texts are to be weighed.")
    of_contexts = study.measure == "contexts"
    texts = inputs.open(study.corpora, entries, counts_copies=not of_contexts)
    one_slice = SliceSettings.model_construct(group=study.group, keep_copies=study.keep_copies)
    suppliers: Sequence[Supplier] = study.method
    if study.vectors:
        suppliers = [VectorFiles.of([study.vectors], None, study.method[0].min_count)]
    for (name, text), method in itertools.product(texts.items(), suppliers):
        probes, notes = study.probes_in(Lexicon.of(text, method.min_count), lists)
        probes += [Margin(relation.respelled(text.corpus.normalize)) for relation in relations]
        units, by = _units(text, study.unit), study.by and column_named(text.corpus, study.by)
        _check_sums(text, units, by)
        cut = one_slice.cut(text, 1) if of_contexts else None
        uses = _known_uses(text, method, probes, cut)
        needs = f"Each list needs one, a WEAT three targets, and a relation {FEWEST_ANSWERS} different answers."
        held, warnings = in_vocabulary(probes, uses, lists, method, needs)
        if units.blank:
            warnings.append(
                f"{units.unit} is blank for {counted(units.blank, 'document')}, and each is a unit of its own."
            )
        asked = [_asked(probe, held[probe.name]) for probe in probes if probe.name in held]
        noisy = isinstance(method, Method) and method.has_seed_noise and not cut
        described = Described(**cut.described) if cut else None
        design = Design(asked, units.unit, units.count, by, study.seeds if noisy else 1, noisy, study.check, described)
        setup, contexts = inputs.setup(name, method, metadata=()), Witnessed(cut.slicing, cut.digest) if cut else None
        yield _Planner(study, method, setup, design, held, uses, units, contexts).plan([*notes, *warnings])


def _asked(probe: OfCosines, held: OfCosines) -> Asked:
    left_out = [word for word in probe.words if word not in held.words]
    return Asked(held.name, filed_as(type(held)).lower(), list(held.words), left_out)


def _units(text: View, unit: str) -> Units:
    try:
        units = Units(text, unit if unit in (DOCUMENTS, SENTENCES) else column_named(text.corpus, unit))
    except SettingsError as error:
        raise SettingsError(f"unit is {DOCUMENTS}, {SENTENCES} or a column. {error}") from None
    if units.count < 2:
        raise SettingsError(
            f"With --unit {unit} the whole text is one unit, so nothing can be removed. Try --unit sentences, or cut "
            "the files into documents with --documents."
        )
    return units


def _check_sums(text: View, units: Units, by: str | None) -> None:
    if by:
        values = values_in(text.corpus, by)
        if (values[units.documents] != values[units.of_document[units.documents]]).any():
            raise SettingsError(
                f"The effects cannot be summed by {by}, since one value of {units.unit} has several of it. Leave out "
                f"--unit, or give --unit {by}."
            )


def _known_uses(text: View, method: Supplier, probes: Sequence[OfCosines], cut: Cut | None) -> dict[str, Uses]:
    """Of the words that the model will have a vector for, or that are frequent enough for their contexts."""
    if cut:
        found = find_uses(only_documents(text, cut.slices.of_document >= 0), [w for each in probes for w in each.words])
        return {word: uses for word, uses in found.items() if len(uses) >= method.min_count}
    vocabulary = method.vocabulary(text)
    known = set(vocabulary.words)
    words = [word for probe in probes for word in probe.words if word in known]
    return {word: uses for word, uses in learned_from(Training(text, vocabulary, 1), words).items() if len(uses)}


@dataclass(frozen=True)
class _Planner:
    study: Attribution
    method: Supplier
    setup: Setup
    design: Design
    probes: dict[str, OfCosines]
    uses: dict[str, Uses]
    units: Units
    contexts: Witnessed | None

    @property
    def seeds(self) -> range:
        return range(1, self.design.seeds + 1)

    def plan(self, warnings: list[str]) -> Plan:
        holders = [self._tally(probe)[0] for probe in self.probes.values()]
        rows = sum(len(units) if self.units.unit == SENTENCES else self.units.count for units in holders)
        if rows > MOST_ROWS:
            raise SettingsError(
                f"These probes and units would give {rows:,} effects, and the limit is {MOST_ROWS:,}. Give fewer "
                "probes, or a column as --unit."
            )
        effects = Effects(self.units.unit, self.units.digest, tuple(self.probes.values()), self.contexts)
        job = partial(Job, self.setup, Baseline(), keep_model=bool(self.contexts), from_cache=bool(self.contexts))
        jobs = [job(seed, {"seed": seed}, [effects], [TrainingRecord()]) for seed in self.seeds]
        jobs.append(Job(self.setup, Baseline(), 1, {"step": "catalogue"}, [Catalogue(self.units.unit)], trains=False))

        # Beside its usual sizes, a probe gets one more to halve or cancel the result.
        sizes = sum(len(self.study.sizes or usual_sizes(len(units))) + 1 for units in holders)
        models = sizes * (2 + self.study.random_sets) * len(self.seeds) * (self.study.check and not self.contexts)
        if models > MANY_MODELS:
            warnings.append(
                f"The check will train about {models:,} models, since each probe has sets of its own. To look first, "
                "give --no-check, and then check the probes that matter."
            )
        later: list[Round] = [
            lambda results: self._checking(FIRST, self._questions(results)),
            lambda results: self._checking(SMALLER, self._smaller_sets(results)),
            self._quoting,
        ]
        words, uses = max(len(probe.words) for probe in self.probes.values()), sum(map(len, self.uses.values()))
        room = 100 * uses + 8 * words * self.method.dim**2 + 40 * FLOATS_AT_ONCE
        return Plan(self.design, jobs, warnings, later, later_models=models, measuring=room)

    def _as_measured(self, number: Explained) -> OfCosines:
        probe, lists = self.probes[number.asked.name], number.predictions[0].lists
        return probe.over(lists) if lists else probe

    def _tally(self, probe: OfCosines) -> tuple[np.ndarray, sparse.csr_array]:
        """The units that hold the probe's words, and how often each holds each."""
        numbers = [self.units.of(self.uses[word]) for word in probe.words]
        units, rows = np.unique(np.concatenate(numbers), return_inverse=True)
        columns = np.repeat(np.arange(len(numbers)), list(map(len, numbers)))
        return units, sparse.csr_array((np.ones(len(rows), np.int64), (rows, columns)))

    def _questions(self, results: Results[Design]) -> list[Question]:
        questions, tags = [], dict[frozenset[int], str]()
        for number in AttributionResults(results).numbers:
            probe, sets = self._as_measured(number), []
            chooser = Chooser(number.units, number.effects, self._tally(probe)[1])
            chosen = chooser.sets(number.value, self.study.sizes, self.study.random_sets) if self.study.check else ()
            for index, (kind, units) in enumerate(chosen, 1):
                tag = tags.setdefault(frozenset(units), f"set {index} of {number.name} ({kind} {len(units)})")
                sets.append(Removed(kind, units, len(self.units.documents_of(units)), tag))
            questions.append(Question(probe, number.name, tuple(number.units[number.listed].tolist()), tuple(sets)))
        return questions

    def _smaller_sets(self, results: Results[Design]) -> list[Question]:
        questions, tags = [], dict[frozenset[int], str]()
        for number in AttributionResults(results).numbers:
            kind, sets = TOP if number.value > 0 else BOTTOM, []
            end = [each for each in number.first_checks if each.removed.kind == kind and each.has_value]
            for size in sorted(smaller_sizes({each.size: number.undone(each) for each in end})):
                units = end[-1].removed.units[:size]
                tag = tags.setdefault(frozenset(units), f"a smaller set of {number.name} ({kind} {size})")
                sets.append(Removed(kind, units, len(self.units.documents_of(units)), tag))
            if sets:
                questions.append(Question(self._as_measured(number), number.name, (), tuple(sets)))
        return questions

    def _checking(self, step: str, questions: Sequence[Question]) -> list[Job]:
        """Sets that are equal share their twins."""
        if not questions:
            return []
        details = Details(self.units.unit, self.units.digest, tuple(questions), self.contexts)
        jobs = [Job(self.setup, Baseline(), s, {"step": step, "seed": s}, [details], trains=False) for s in self.seeds]
        removed = {each.tag: each.units for question in questions for each in question.sets}
        probes = {tag: dict[str, OfCosines]() for tag in removed}
        for question in questions:
            for each in question.sets:
                probes[each.tag][question.probe.name] = question.probe
        for tag, units in removed.items():
            recipe, named = self.units.without(units), probes[tag].items()
            if self.contexts:
                again = [Remeasured(probe, self.contexts, recipe, about=name) for name, probe in named]
                jobs.append(Job(self.setup, Baseline(), 1, {"without": tag, "seed": 1}, again, trains=False))
            else:
                probed = [Probed(probe, about=name) for name, probe in named]
                jobs += [Job(self.setup, recipe, seed, {"without": tag, "seed": seed}, probed) for seed in self.seeds]
        return jobs

    def _quoting(self, results: Results[Design]) -> list[Job]:
        shown = (weighty for number in AttributionResults(results).numbers for weighty in number.weightiest.values())
        quoted = Quoted(tuple(sorted({sentence for weighty in shown for sentence, _ in weighty})))
        return [Job(self.setup, Baseline(), 1, {"step": "quotes"}, [quoted], trains=False)]
