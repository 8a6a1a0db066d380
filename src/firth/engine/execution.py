"""Where and how a study runs. None of it changes a result."""

from concurrent.futures import Executor
from typing import Any

from pydantic import Field, InstanceOf, model_validator

from firth.errors import SettingsError, check_positive
from firth.settings import Settings


class Execution(Settings):
    jobs: int | None = Field(
        default=None, ge=1, description="models trained at once (default: as many as cores and memory allow)"
    )
    scheduler: Any = Field(default=None, description="run the jobs on the Dask scheduler at this address")
    executor: InstanceOf[Executor] | None = Field(default=None, description="run the jobs on this executor")
    keep_models: bool = Field(default=False, description="keep every model's vectors, not only the baseline's")
    dry_run: bool = Field(default=False, description="list the models and estimate their cost; train and write nothing")
    report: bool = Field(default=True, description="write report.html, the figures and the LaTeX beside the CSV files")

    @model_validator(mode="after")
    def _one_place(self) -> "Execution":
        check_positive(jobs=self.jobs)
        if len(given := [name for name in PLACES if getattr(self, name) is not None]) > 1:
            raise SettingsError(f"{' and '.join(given)} each say where the jobs run. Give one of them.")
        return self


PLACES = ("jobs", "scheduler", "executor")
