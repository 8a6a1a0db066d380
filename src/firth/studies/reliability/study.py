"""A reliability study's options and jobs: one for each run, and then one that reads all their models."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from firth.base.errors import SettingsError, some, suggest
from firth.base.pipes import full_path, is_pipe
from firth.base.settings import InFile, Several, as_list
from firth.corpus.store import Corpus
from firth.engine.jobs import Evaluation, Job, Setup, TrainingRecord
from firth.engine.planning import Inputs, Plan
from firth.engine.settings import Methods, StudySettings
from firth.engine.study_file import located, names
from firth.engine.vector_files import VectorFiles
from firth.methods.glove import Glove
from firth.methods.listed import training_names
from firth.methods.method import Method
from firth.methods.svd_ppmi import SvdPpmi
from firth.methods.word2vec.method import Sgns
from firth.relations.lists import read_words
from firth.relations.loading import load_relations
from firth.studies.probing import RelationSources
from firth.studies.reliability.analysis import Accuracy, Consensus, Design, Neighbours
from firth.views.lexicon import Lexicon
from firth.views.recipes import Baseline, Bootstrap, Recipe
from firth.views.slices import Slicing
from firth.views.view import View, column_named, documents_in, groups_of
from firth.views.where import Selection
from firth.views.witnesses import choose_witnesses


def _anchors(value: Any, base: Path = Path()) -> Any:
    """Text is a number, the name of a file or words with commas between."""
    if not isinstance(value, str):
        return value
    if value.isdecimal():
        return int(value)
    path = located(value, base)
    return path if os.path.isfile(path) or is_pipe(path) else as_list(value)  # noqa: PTH113


Anchors = Annotated[
    PositiveInt | Path | tuple[str, ...], BeforeValidator(lambda value: _anchors(value)), InFile(_anchors)
]
Files = Annotated[
    Several[Path], InFile(lambda value, base: [located(name, base) for name in names("vectors", value, base)])
]


class Reliability(StudySettings):
    """Train again and again, and measure how far nearest neighbours agree (Hellrich and Hahn 2017)."""

    command = "reliability"
    method_option = "methods"
    sizes_epochs = True

    methods: Methods = Field(default=(Sgns(), Glove(), SvdPpmi()), description="training methods")
    runs: int = Field(default=3, ge=2, le=1000, description="runs of each method, with the seeds 1 to this")
    resample: Literal["both", "none", "documents", "sentences"] = Field(
        default="both",
        description="what each run draws anew, with replacement; both sets the same text beside other samples",
    )
    group: str | None = Field(
        default=None, description="resample documents, and draw those that share this column's value as one"
    )
    anchors: Anchors = Field(
        default=1000, description="the words measured: a number of most frequent ones, a file with one a line, or A,B"
    )
    pos: str | None = Field(default=None, description="anchors are the most frequent words whose commonest tag is this")
    words: Several[str] = Field(default=(), description="words whose neighbours the report shows")
    top: int = Field(default=10, ge=1, le=100, description="the largest neighbourhood compared")
    relations: RelationSources = Field(default=(), description="score each method on these analogies too")
    only: Several[str] = Field(default=(), description="only these relations")
    vectors: Files = Field(default=(), description="compare these vector files, and read no corpus")
    limit: int | None = Field(default=None, ge=2, description="read only this many rows of each vector file")

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        if not given.get("vectors"):
            return {"limit": "it counts rows of --vectors files"}
        unused = ("methods", "runs", "resample", "group", "pos", *Selection.model_fields, *training_names())
        return dict.fromkeys(unused, "the --vectors files are the runs, and nothing is trained")

    @classmethod
    def completed(cls, given: dict[str, Any]) -> tuple[dict[str, Any], Mapping[str, Any]]:
        grouped = given.get("group") is not None and not given.get("vectors")
        return super().completed({"resample": "documents"} | given if grouped else given)

    @property
    def trainers(self) -> tuple[Method, ...]:
        return () if self.vectors else self.methods

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Reliability":
        if self.pos is not None and not isinstance(self.anchors, int):
            raise SettingsError("pos chooses the anchors, and so does a list of them. Give one or the other.")
        if self.group is not None and self.resample != "documents":
            raise SettingsError(f"group draws whole documents, and resample={self.resample} does not. Leave one out.")
        if self.only and not self.relations:
            raise SettingsError("only selects among relations. Give --relations too.")
        if self.vectors and not 2 <= len({path.resolve() for path in self.vectors}) == len(self.vectors):
            raise SettingsError("vectors needs two or more different files, with commas between.")
        return self


FEWEST_UNITS, FEW_UNITS = 5, 20
"""Resampling is refused under the first number of documents or sentences, and warned of under the second."""
SPREAD_WORDS = 1000
"""Words spread over all frequencies, since the anchors show only the top of the range."""
SHOWN_WORDS = 3
Drawn = tuple[Literal["none", "documents", "sentences"], str | None]
"""What each run draws anew, and the column whose documents go together."""


def plan(study: Reliability, inputs: Inputs) -> Iterator[Plan]:
    relations = load_relations(study.relations, study.only) if study.relations else []
    wanted = read_words(study.anchors) if isinstance(study.anchors, Path) else study.anchors

    def plan_runs(
        setup: Setup,
        counts: Mapping[str, int | None],
        eligible: list[str],
        lexicon: Lexicon,
        warnings: list[str],
        drawn: Drawn = ("none", None),
        files: dict[str, str] | None = None,
    ) -> Plan:
        """`counts` holds the whole vocabulary, most frequent first, and `eligible` those words that may be anchors."""

        def known(words: Sequence[str], option: str) -> list[str]:
            spelled = lexicon.spelled(words)
            if missing := [word for word in spelled if word not in counts]:
                warnings.append(f"Of {option}, these are not in the vocabulary and are left out: {some(missing)}.")
            return [word for word in spelled if word in counts]

        if isinstance(wanted, int):
            anchors = eligible[:wanted]
            if 0 < len(anchors) < wanted:
                warnings.append(f"The vocabulary gives only {len(anchors):,} anchor words, not {wanted:,}.")
        else:
            listed = set(known(wanted, "anchors"))
            anchors = [word for word in counts if word in listed]
        if not anchors:
            which = f"tagged {study.pos}" if isinstance(wanted, int) else f"of {some(wanted)}"
            raise SettingsError(f"No anchor: no word {which} is in the vocabulary. Check --anchors and --min-count.")
        if len(counts) <= study.top:
            raise SettingsError(
                f"top={study.top} needs more words than the vocabulary's {len(counts)}. Lower it or --min-count."
            )
        shown = known(study.words, "words") or anchors[:SHOWN_WORDS]
        warnings += lexicon.notes()
        spread = [eligible[rank - 1] for rank in np.unique(np.geomspace(1, len(eligible), SPREAD_WORDS).astype(int))]
        words = list(dict.fromkeys([*anchors, *shown, *spread]))

        evaluations: list[Evaluation[Any]] = [TrainingRecord(), Neighbours(tuple(words), study.top)]
        if relations:
            evaluations.append(
                Accuracy(tuple(inputs.filed(relation.respelled(lexicon.spell)) for relation in relations))
            )
        runs = tuple((_recipe(drawn, seed), seed) for seed in range(1, (len(study.vectors) or study.runs) + 1))
        jobs = [
            Job(setup, recipe, seed, {"run": seed}, evaluations, keep_model=True, alike="run") for recipe, seed in runs
        ]
        consensus = Consensus(Neighbours(tuple(dict.fromkeys([*anchors, *shown])), study.top), runs)
        last = replace(jobs[0], tags={"run": "consensus"}, evaluations=[consensus], trains=False, alike=None)
        design = Design(
            words=words,
            counts=[counts[word] for word in words],
            anchors=len(anchors),
            shown=shown,
            listed=not isinstance(wanted, int),
            runs=len(runs),
            files=files,
            resample=drawn[0],
            group=drawn[1],
            **study.model_dump(include={"top", "pos"}),
        )
        return Plan(design, jobs, warnings, later=[lambda results: [last]])

    if study.vectors:
        if study.corpora:
            raise SettingsError("Vector files need no corpus. Leave it out.")
        files = VectorFiles.of(study.vectors, study.limit)
        digests = dict(zip(map(str, map(full_path, study.vectors)), files.digest.split(), strict=True))
        counts = dict.fromkeys(files.words)
        yield plan_runs(Setup(files), counts, list(counts), files.lexicon(), _check_files(files), files=digests)
    phrases = [*(() if isinstance(wanted, int) else wanted), *study.words, *(w for r in relations for w in r.words)]
    for (name, text), method in itertools.product(inputs.open(study.corpora, phrases).items(), study.trainers):
        corpus, method = text.corpus, method.trained_enough(text)
        vocabulary = method.vocabulary(text)
        counts = dict(zip(vocabulary.words, text.word_counts[vocabulary.ids].tolist(), strict=True))
        eligible = vocabulary.words
        if study.pos is not None:
            tagged = set(corpus.words(_words_tagged(corpus, study.pos)))
            eligible = [word for word in eligible if word in tagged]
        for drawn in _drawings(study, text):
            groups = () if drawn[1] is None else groups_of(corpus, drawn[1]).tolist()
            setup = inputs.setup(name, method, metadata=groups)
            if study.resample == "both" and drawn[0] != "none":
                setup = replace(setup, label=f"{setup.label}, resampled".lstrip(", "))
            lexicon = Lexicon.of(text, method.min_count)
            yield plan_runs(setup, counts, eligible, lexicon, _check_resampling(drawn, text), drawn)


def _drawings(study: Reliability, text: View) -> list[Drawn]:
    """By default, other samples are of the largest units that there are enough of: witnesses, documents, sentences."""
    if study.resample != "both":
        return [(study.resample, study.group)]
    whole, among = Slicing(by=""), documents_in(text)
    if among.sum() < FEWEST_UNITS:
        enough = np.count_nonzero(text.repeats) >= FEWEST_UNITS
        return [("none", None), ("sentences", None)] if enough else [("none", None)]
    return [("none", None), ("documents", choose_witnesses(text.corpus, whole, whole.cut(text.corpus, among)))]


def _recipe(drawn: Drawn, seed: int) -> Recipe:
    return Baseline() if drawn[0] == "none" else Bootstrap(unit=drawn[0], seed=seed, group=drawn[1])


def _check_files(files: VectorFiles) -> list[str]:
    if len(files.words) == max(files.listed[1]):
        return []
    sizes = ", ".join(f"{size:,}" for size in files.listed[1])
    return [f"The files have {sizes} words. Only the {len(files.words):,} in all of them are used."]


def _check_resampling(drawn: Drawn, text: View) -> list[str]:
    unit: str = drawn[0]
    size = int(np.count_nonzero(documents_in(text) if unit == "documents" else text.repeats))
    remedy = "Use --resample sentences, or ingest with --documents blocks or lines." if unit == "documents" else ""
    if (group := drawn[1]) is not None:
        size = len(np.unique(groups_of(text.corpus, column_named(text.corpus, group))[documents_in(text)]))
        unit, remedy = f"values of {group}", "For more, choose a finer --group, or --resample documents."
    if unit == "none" or size >= FEW_UNITS:
        return []
    if size < FEWEST_UNITS:
        raise SettingsError(
            f"The corpus has too few {unit} to resample: {size}, and at least {FEWEST_UNITS} are needed. {remedy}"
        )
    return [f"With only {size} {unit}, resampling gives a rough picture of other collections. {remedy}"]


def _words_tagged(corpus: Corpus, tag: str) -> list[int]:
    """The words whose commonest tag is this one. Tied tags go to the first in the alphabet."""
    tags = corpus.description["tags"]
    if not tags:
        raise SettingsError(
            f"pos={tag} needs tagged text, and this corpus has no tags. Leave it out, or give --anchors."
        )
    if tag not in tags:
        raise SettingsError(f"This corpus has no tag {tag!r}. {suggest(tag.upper(), tags)}")
    commonest = corpus.tag_counts().sort_values(["count", "tag"], ascending=[False, True]).drop_duplicates("word")
    return list(commonest.word[commonest.tag == tag])
