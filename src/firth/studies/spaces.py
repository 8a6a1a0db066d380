"""What the studies of context vectors share: the choice of a measure, and the jobs that make and read the space."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from firth.contexts.space import Space
from firth.engine.given import Given
from firth.engine.jobs import Job, Measure, Setup, Workspace
from firth.engine.measures import TrainingRecord
from firth.engine.settings import InFile, Methods, StudySettings
from firth.engine.sketch import Cost, Sketch
from firth.engine.study_file import located
from firth.methods.listed import training_names
from firth.methods.method import Method
from firth.methods.svd_ppmi.method import SvdPpmi
from firth.views.recipes import Baseline
from firth.views.selection import documents_in
from firth.views.slices import Slices, Slicing

T = TypeVar("T")
R = TypeVar("R", covariant=True)
SEED = 1
SPACE_DEFAULTS = {"eigenvalue_exponent": 0.5}


class Spaced(StudySettings):
    measure: Literal["contexts", "vectors"] = Field(
        default="contexts",
        description="take the contexts of a word's uses in one space, or train vectors for each slice, which naming a "
        "method alone also chooses",
    )
    method: Methods = Field(default=(SvdPpmi(),), description="training method, or several")
    vectors: Annotated[Path | None, InFile(lambda given, base: located(str(given), base))] = Field(
        default=None, description="a file of vectors that supplies the space, so that nothing is trained"
    )
    limit: int | None = Field(default=None, ge=2, description="read only this many rows of the vector file")

    @classmethod
    def completed(cls, given: dict[str, Any]) -> tuple[dict[str, Any], Mapping[str, Any]]:
        measure = given.get("measure", "vectors" if "method" in given and not given.get("vectors") else "contexts")
        return given | {"measure": measure}, SPACE_DEFAULTS if measure == "contexts" else {}

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        if given.get("measure") == "vectors":
            return dict.fromkeys(["vectors", "limit"], "measure=vectors trains its own")
        if not given.get("vectors"):
            return {"limit": "it counts rows of a --vectors file"}
        unused = [name for name in ("method", *training_names()) if name != "min_count"]
        return dict.fromkeys(unused, "--vectors supplies the space, and nothing is trained")

    @property
    def trainers(self) -> tuple[Method, ...]:
        return () if self.vectors else self.method

    def _spaces(self) -> list[tuple[Method, int]]:
        """What makes each space, and the uses that a word needs in a slice."""
        if self.vectors:
            return [(Given.read(self.vectors, self.limit), self.method[0].min_count)]
        return [(method, method.min_count) for method in self.method]


def space_job(setup: Setup) -> Job:
    return Job(setup, Baseline(), SEED, {"step": "space"}, [TrainingRecord()], keep_model=True)


def reading_job(setup: Setup, *measures: Measure[Any], **tags: str | float) -> Job:
    """For a round after the `space_job`'s."""
    return Job(setup, Baseline(), SEED, tags, measures, trains=False)


@dataclass(frozen=True)
class InSlices(Measure[R]):
    """A measure of the slices in the space of the whole. The space does not depend on them, so it serves any."""

    slicing: Slicing
    digest: str

    def cost(self, sketch: Sketch) -> Cost:
        return opening(sketch) * 3

    def _opened(self, work: Workspace) -> tuple[Space, Slices]:
        return Space.of(work.view, work.vectors), self.slicing.cut(work.corpus, documents_in(work.view))


def opening(sketch: Sketch) -> Cost:
    """Of reading the space and finding some words' uses."""
    return sketch.reading() * 2 + Cost(sketch.steps(sketch.tokens / 20 + 10 * len(sketch.words)))


def batches(items: Sequence[T], costs: Iterable[float], most: float) -> Iterator[tuple[T, ...]]:
    """Consecutive items, as many as cost no more than `most` together."""
    batch, spent = list[T](), 0.0
    for item, cost in zip(items, costs, strict=True):
        if batch and spent + cost > most:
            yield tuple(batch)
            batch, spent = [], 0.0
        batch.append(item)
        spent += cost
    if batch:
        yield tuple(batch)
