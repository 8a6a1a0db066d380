"""The studies as settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from firth.corpus.options import IngestOptions
from firth.errors import SettingsError, suggest
from firth.relations.loading import source_list
from firth.relations.relation import Relation
from firth.settings import Settings, Several, as_list
from firth.trainers.methods import TRAINING_OPTIONS, Cbow, Method, configure

Strategy = Literal["remove", "replace", "remove+", "replace+"]
Methods = Annotated[tuple[Method, ...], PlainValidator(tuple)]
"""Trainers, or their names."""
RelationSources = Annotated[tuple[str | Path | Relation, ...], BeforeValidator(source_list)]
DEFAULT_POOL = 0.2


class Study(Settings):
    """Beside its fields a study takes any training option, and applies it to each method that has it."""

    command: ClassVar[str]
    method_option: ClassVar[str] = "method"
    training_defaults: ClassVar[Mapping[str, Any]] = {}

    @property
    def trainers(self) -> tuple[Method, ...]:
        return tuple(getattr(self, self.method_option))

    @model_validator(mode="before")
    @classmethod
    def _configure_methods(cls, given: dict[str, Any]) -> dict[str, Any]:
        known = [*cls.model_fields, *TRAINING_OPTIONS]
        for name in given:
            if name not in known:
                raise SettingsError(
                    f"Unknown option {name!r}. {suggest(name, [*known, *IngestOptions.model_fields])}"
                )
        own = {name: value for name, value in given.items() if name in cls.model_fields}
        training = {name: value for name, value in given.items() if name not in own}
        methods = as_list(own.get(cls.method_option, cls.model_fields[cls.method_option].default))
        return own | {cls.method_option: configure(methods, training, cls.training_defaults)}


class Ablation(Study):
    """Remove a relation's co-occurrences, and measure its analogies (Chiang et al. 2020)."""

    command = "ablate"
    training_defaults: ClassVar[Mapping[str, Any]] = {"window": 10}

    relations: RelationSources = Field(
        default=("builtin",), min_length=1, description="builtin, google, or files, folders or zips"
    )
    only: Several[str] = Field(
        default=(), description="only these relations; chiang2020 names the paper's 26"
    )
    strategies: Several[Strategy] = Field(
        default=("remove", "replace", "remove+", "replace+"),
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

    @property
    def pool_share(self) -> float:
        return self.pool if self.pool is not None else DEFAULT_POOL if self._replaces else 0.0

    @property
    def _replaces(self) -> bool:
        return any(strategy.startswith("replace") for strategy in self.strategies)

    @model_validator(mode="after")
    def _pool_for_replacement(self) -> "Ablation":
        if self._replaces and self.pool == 0:
            raise SettingsError(
                "pool=0 leaves no sentence to replace with. Give --pool 0.2, or --strategies without replace."
            )
        return self


STUDIES: dict[str, type[Study]] = {study.command: study for study in (Ablation,)}
