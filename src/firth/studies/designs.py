"""The studies as settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, PlainValidator, PositiveInt, model_validator

from firth.corpus.options import JOINED_BY, IngestOptions
from firth.errors import SettingsError, suggest
from firth.measures.scoring import Scoring
from firth.relations.loading import source_list
from firth.relations.relation import Relation
from firth.settings import Settings, Several, as_list
from firth.studies.execution import Execution
from firth.tables.rows import cell_text
from firth.trainers.methods import TRAINING_OPTIONS, Cbow, Glove, Method, Sgns, SvdPpmi, configure

Strategy = Literal["remove", "replace", "remove+", "replace+", "placebo", "placebo+"]
Shares = Several[Annotated[float, Field(ge=0, le=1)]]
Methods = Annotated[tuple[Method, ...], PlainValidator(tuple)]
"""Trainers, or their names."""
RelationSources = Annotated[tuple[str | Path | Relation, ...], BeforeValidator(source_list)]
Values = Annotated[tuple[str, ...], BeforeValidator(lambda given: [cell_text(value) for value in _listed(given)])]
"""Metadata values. Numbers and dates stand for their text."""
DEFAULT_POOL = 0.2
BESIDE_A_STUDY = ("corpus", "corpora", *IngestOptions.model_fields, *Execution.model_fields)
"""The other names that a call or a study file may hold."""


def _listed(given: Any) -> Any:
    listed = as_list(given)
    return listed if isinstance(listed, list) else [listed]


class Study(Settings):
    """Beside its fields a study takes any training option, and applies it to each method that has it."""

    command: ClassVar[str]
    method_option: ClassVar[str] = "method"
    training_defaults: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        """The options that cannot go with these, and why."""
        return {}

    @property
    def trainers(self) -> tuple[Method, ...]:
        return tuple(getattr(self, self.method_option))

    @model_validator(mode="before")
    @classmethod
    def _configure_methods(cls, given: dict[str, Any]) -> dict[str, Any]:
        known = [*cls.model_fields, *TRAINING_OPTIONS]
        for name in given:
            if name not in known:
                raise SettingsError(f"Unknown option {name!r}. {suggest(name, [*known, *BESIDE_A_STUDY])}")
            if reason := cls.ruled_out(given).get(name):
                raise SettingsError(f"The option {name} cannot apply: {reason}. Leave it out.")
        own = {name: value for name, value in given.items() if name in cls.model_fields}
        training = {name: value for name, value in given.items() if name not in own}
        methods = as_list(own.get(cls.method_option, cls.model_fields[cls.method_option].default))
        return own | {cls.method_option: configure(methods, training, cls.training_defaults)}


class Ablation(Scoring, Study):
    """Remove a relation's co-occurrences, and measure its analogies (Chiang et al. 2020)."""

    command = "ablate"
    training_defaults: ClassVar[Mapping[str, Any]] = {"window": 10}

    relations: RelationSources = Field(
        default=("builtin",), min_length=1, description="builtin, google, or files, folders or zips"
    )
    only: Several[str] = Field(default=(), description="only these relations; chiang2020 names the paper's 26")
    strategies: Several[Strategy] = Field(
        default=("remove", "replace", "remove+", "replace+", "placebo"),
        min_length=1,
        description="what is done to the corpus",
    )
    pool: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="share of sentences held out as replacements (default: 0.2 if needed, else 0)",
    )
    method: Methods = Field(default=(Cbow(),), description="training method, or several")
    seeds: int = Field(default=1, ge=1, le=1000, description="train every model with the seeds 1 to this")
    dose: Shares = Field(
        default=(), examples=[(0.25, 0.5, 0.75)], description="also remove just these shares of the shared sentences"
    )
    corpus_fraction: Shares = Field(
        default=(), examples=[(0.25, 0.5)], description="repeat the study on these shares of the corpus"
    )

    @property
    def pool_share(self) -> float:
        return self.pool if self.pool is not None else DEFAULT_POOL if self._replaces else 0.0

    @property
    def _replaces(self) -> bool:
        return any(strategy.startswith("replace") for strategy in self.strategies)

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Ablation":
        if self.dose and "remove" not in self.strategies:
            raise SettingsError("dose removes a share of what the strategy remove does. Add it to --strategies.")
        for name, shares in (("dose", self.dose), ("corpus_fraction", self.corpus_fraction)):
            if shares and not {*shares} - {0, 1}:
                raise SettingsError(f"{name} needs a share between 0 and 1 for a curve, such as 0.5.")
        if 0 in self.corpus_fraction:
            raise SettingsError("corpus_fraction=0 leaves no text. Give shares above 0.")
        if self._replaces and self.pool == 0:
            raise SettingsError(
                "pool=0 leaves no sentence to replace with. Give --pool 0.2, or --strategies without replace."
            )
        return self


def _anchors(value: Any) -> Any:
    """Text is a number, the name of a file or words with commas between."""
    if isinstance(value, str):
        return int(value) if value.isdecimal() else Path(value) if os.path.isfile(value) else as_list(value)  # noqa: PTH113
    return value


class Reliability(Study):
    """Train again and again, and measure how far nearest neighbours agree (Hellrich and Hahn 2017)."""

    command = "reliability"
    method_option = "methods"

    methods: Methods = Field(default=(Sgns(), Glove(), SvdPpmi()), description="training methods")
    runs: int = Field(default=3, ge=2, le=1000, description="runs of each method, with the seeds 1 to this")
    resample: Literal["none", "documents", "sentences"] = Field(
        default="none", description="what each run draws anew, with replacement"
    )
    anchors: Annotated[PositiveInt | Path | tuple[str, ...], BeforeValidator(_anchors)] = Field(
        default=1000, description="the words measured: a number of most frequent ones, a file with one a line, or A,B"
    )
    pos: str | None = Field(default=None, description="anchors are the most frequent words whose commonest tag is this")
    words: Several[str] = Field(default=(), description="words whose neighbours the report shows")
    top: int = Field(default=10, ge=1, le=100, description="the largest neighbourhood compared")
    relations: RelationSources = Field(default=(), description="score each method on these analogies too")
    only: Several[str] = Field(default=(), description="only these relations")
    vectors: Several[Path] = Field(default=(), description="compare these vector files, and read no corpus")
    limit: int | None = Field(default=None, ge=2, description="read only this many rows of each vector file")

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        if not given.get("vectors"):
            return {"limit": "it counts rows of --vectors files"}
        names = ("methods", "runs", "resample", "pos", *TRAINING_OPTIONS)
        return dict.fromkeys(names, "the --vectors files are the runs, and nothing is trained")

    @property
    def trainers(self) -> tuple[Method, ...]:
        return () if self.vectors else self.methods

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Reliability":
        if self.pos is not None and not isinstance(self.anchors, int):
            raise SettingsError("pos chooses the anchors, and so does a list of them. Give one or the other.")
        if self.only and not self.relations:
            raise SettingsError("only selects among relations. Give --relations too.")
        if self.vectors and not 2 <= len({path.resolve() for path in self.vectors}) == len(self.vectors):
            raise SettingsError("vectors needs two or more different files, with commas between.")
        return self


class Comparison(Study):
    """Measure how words differ between parts of a corpus, against random regroupings of its documents."""

    command = "compare"

    by: str = Field(default=JOINED_BY, description="the metadata column that makes the slices, or corpus for several")
    split: Values = Field(default=(), description="cut numbers or dates here; a cut's own value is in the later slice")
    slices: Values = Field(default=(), description="compare only these values of the column, in this order")
    group: str | None = Field(default=None, description="documents that share this column's value move together")
    words: Several[str] = Field(default=(), description="words that the report shows, beside those that changed most")
    permutations: int = Field(default=99, ge=2, le=9999, description="random regroupings of the documents")
    method: Methods = Field(default=(SvdPpmi(),), description="training method, or several")

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Comparison":
        if self.split and self.slices:
            raise SettingsError("split makes the slices, and slices names them. Give one or the other.")
        return self


STUDIES: dict[str, type[Study]] = {study.command: study for study in (Ablation, Reliability, Comparison)}
