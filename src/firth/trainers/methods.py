"""The training methods as settings. Kernels are imported only when training starts."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field

from firth.errors import SettingsError, check_positive, suggest, warn
from firth.progress import Progress, silent
from firth.settings import Settings
from firth.version import __version__

if TYPE_CHECKING:
    from firth.corpus.store import Corpus
    from firth.trainers.simd import Matrix
    from firth.trainers.vocabulary import Vocabulary
    from firth.vectors.vectors import Vectors
    from firth.views.view import View

Epochs = Annotated[int, Field(ge=1, description="passes over the data")]
Rate = Annotated[float, Field(gt=0, description="initial learning rate")]
Sample = Annotated[float, Field(ge=0, lt=1, description="subsampling threshold for frequent words; 0 for none")]
Weighting = Annotated[Literal["flat", "linear", "harmonic"], Field(description="how counts fall off in the window")]
AddContext = Annotated[bool, Field(description="add each word's context vector to its word vector")]


@dataclass(frozen=True)
class Run:
    """Everything that one training takes beside its settings."""

    view: "View"
    vocabulary: "Vocabulary"
    seed: int
    threads: int = 1
    progress: Progress = silent
    shared: Path | None = None
    """A folder where work on the baseline may be kept for its other views."""


class Method(Settings):
    name: ClassVar[str]
    version: ClassVar[int]
    """Raised whenever the same settings would give other vectors, so that old results are not reused."""

    dim: int = Field(default=300, ge=1, le=10_000, description="dimensions")
    window: int = Field(default=5, ge=1, le=10_000, description="context words on each side")
    min_count: int = Field(default=5, ge=1, description="leave out words that occur less often")
    max_words: int | None = Field(default=None, ge=2, description="keep only this many of the most frequent words")

    def train(
        self, corpus: "Corpus | View", *, seed: int = 1, threads: int = 1, progress: Progress = silent
    ) -> "Vectors":
        """Train on a corpus or a view of one. One seed gives the same bytes on one kind of CPU."""
        from firth.corpus.store import Corpus
        from firth.trainers.costs import check_fits
        from firth.views.view import View
        from firth.workers import memory_limit

        check_positive(threads=threads)
        view = corpus if isinstance(corpus, View) else View.whole(Corpus(corpus))
        vocabulary = self._vocabulary(view)
        check_fits(self, view, vocabulary, memory_limit())
        vectors = self._train(Run(view, vocabulary, seed, threads, progress))
        for message in vectors.training.get("warnings", ()):
            warn(message)
        return vectors

    def _vocabulary(self, view: "View") -> "Vocabulary":
        """The words to train on, or an error if these settings cannot work with them."""
        from firth.trainers.vocabulary import Vocabulary

        return Vocabulary.of(view, self.min_count, self.max_words)

    def _train(self, run: Run) -> "Vectors":
        from firth.vectors.vectors import Vectors

        absent = run.view.word_counts[run.vocabulary.ids] == 0
        if absent.all():
            raise SettingsError("The view leaves no word of the vocabulary to train on. Remove less.")
        matrix, facts = self._fit(run)
        matrix[absent] = 0
        record = {"method": self.name, **self.model_dump(), "seed": run.seed, "threads": run.threads}
        record |= {"corpus": run.view.corpus.digest, "firth": __version__, "algorithm_version": self.version}
        return Vectors(run.vocabulary.words, matrix, record | facts)

    @abstractmethod
    def _fit(self, run: Run) -> tuple["Matrix", dict[str, Any]]:
        """A row for each word of the vocabulary, and what there is to record about the training."""


class Descent(Method):
    """A method trained by gradient descent."""

    epochs: Epochs
    rate: Rate

    def diverged(self, epoch: int) -> SettingsError:
        return SettingsError(
            f"Training {self.name} diverged in epoch {epoch + 1} with rate={self.rate}. "
            f"Lower --rate (its default is {type(self).model_fields['rate'].default})."
        )


class Word2Vec(Descent):
    """Negative sampling, with gensim's defaults but for the dimensions."""

    version = 1

    epochs: Epochs = 5
    rate: Rate = 0.025
    sample: Sample = 1e-3
    negatives: int = Field(default=5, ge=1, le=1000, description="negative samples for each example")
    noise_exponent: float = Field(default=0.75, ge=-2, le=2, description="negatives are drawn by count to this power")
    share_negatives: bool = Field(
        default=True, description="neighbouring examples share their negatives, which is faster"
    )

    def _fit(self, run: Run) -> tuple["Matrix", dict[str, Any]]:
        from firth.trainers.word2vec import fit

        return fit(self, run)


class Cbow(Word2Vec):
    """word2vec's continuous bag of words."""

    name = "cbow"


class Sgns(Word2Vec):
    """word2vec's skip-gram with negative sampling."""

    name = "sgns"


class CountModel(Method):
    """A method that starts from co-occurrence counts. Subsampling weights the counts, and draws nothing."""

    version = 1

    sample: Sample = 0.0
    weighting: Weighting
    add_context: AddContext


class Glove(Descent, CountModel):
    """Weighted least squares on log counts."""

    name = "glove"
    version = 2

    weighting: Weighting = "harmonic"
    add_context: AddContext = True
    epochs: Epochs = 25
    rate: Rate = 0.05
    x_max: float = Field(default=100.0, gt=0, description="counts from this one up have full weight")
    weight_exponent: float = Field(
        default=0.75, ge=0, le=2, description="smaller counts weigh (count / x_max) to this power"
    )

    def _fit(self, run: Run) -> tuple["Matrix", dict[str, Any]]:
        from firth.trainers.glove import fit

        return fit(self, run)


class SvdPpmi(CountModel):
    """The truncated SVD of positive pointwise mutual information (Levy, Goldberg and Dagan 2015)."""

    name = "svd-ppmi"
    version = 2

    weighting: Weighting = "flat"
    add_context: AddContext = False
    context_smoothing: float = Field(default=0.75, gt=0, le=1, description="context counts are raised to this power")
    shift: float = Field(default=1.0, ge=1, description="ln(shift) is subtracted from the PMI; 1 for no shift")
    eigenvalue_exponent: float = Field(
        default=0.0, ge=-1, le=2, description="dimensions weigh their singular value to this power"
    )

    def _vocabulary(self, view: "View") -> "Vocabulary":
        vocabulary = super()._vocabulary(view)
        if len(vocabulary) <= self.dim:
            raise SettingsError(
                f"dim={self.dim} needs more than {self.dim} words, but min_count={self.min_count} keeps "
                f"{len(vocabulary)}. Lower either."
            )
        return vocabulary

    def _fit(self, run: Run) -> tuple["Matrix", dict[str, Any]]:
        from firth.trainers.ppmi import fit

        return fit(self, run)


class Projected(SvdPpmi):
    """SVD_PPMI of a view, projected on its baseline's singular vectors."""

    def _fit(self, run: Run) -> tuple["Matrix", dict[str, Any]]:
        from firth.trainers.projection import fit

        return fit(self, run)


METHODS: dict[str, type[Method]] = {method.name: method for method in (Cbow, Sgns, Glove, SvdPpmi)}
TRAINING_OPTIONS = list(dict.fromkeys(name for method in METHODS.values() for name in method.model_fields))


def configure(
    methods: Sequence[str | Method], options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> tuple[Method, ...]:
    """Apply each option to every chosen method that has it; it is an error if none does.

    A study's `defaults` yield to the options, and those to what a `Method` value was given itself.
    """
    for method in methods:
        if not isinstance(method, Method) and str(method) not in METHODS:
            raise SettingsError(f"There is no method {method!r}. {suggest(str(method), METHODS)}")
    chosen = [method if isinstance(method, Method) else METHODS[method]() for method in methods]
    names = [method.name for method in chosen]
    if len(set(names)) < len(names) or not names:
        raise SettingsError(f"Give at least one method, and each once, not: {', '.join(names)}.")
    for option in options:
        if not any(option in type(method).model_fields for method in chosen):
            owners = [name for name, method in METHODS.items() if option in method.model_fields]
            if not owners:
                raise SettingsError(f"Unknown option {option!r}. {suggest(option, TRAINING_OPTIONS)}")
            raise SettingsError(
                f"The option {option} belongs to {' and '.join(owners)}, not to {' or '.join(names)}. Leave it out."
            )
    common = {**(defaults or {}), **options}
    return tuple(
        type(method)(
            **{name: value for name, value in common.items() if name in type(method).model_fields}
            | method.model_dump(exclude_unset=True)
        )
        for method in chosen
    )
