"""The training methods as settings. Kernels are imported only when training starts."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field

from firth.errors import SettingsError, suggest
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
Sample = Annotated[
    float, Field(ge=0, lt=1, description="subsampling threshold for frequent words; 0 for none")
]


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
    max_words: int | None = Field(
        default=None, ge=2, description="keep only this many of the most frequent words"
    )

    def train(
        self, corpus: "Corpus | View", *, seed: int = 1, threads: int = 1, progress: Progress = silent
    ) -> "Vectors":
        """Train on a corpus or a view of one. One seed gives the same bytes on one kind of CPU."""
        from firth.corpus.store import Corpus
        from firth.views.view import View

        if threads < 1:
            raise SettingsError(f"threads={threads} is not allowed: it should be at least 1.")
        view = corpus if isinstance(corpus, View) else View.whole(Corpus(corpus))
        return self._train(Run(view, self._vocabulary(view), seed, threads, progress))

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
    noise_exponent: float = Field(
        default=0.75, ge=-2, le=2, description="negatives are drawn by count to this power"
    )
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


METHODS: dict[str, type[Method]] = {method.name: method for method in (Cbow, Sgns)}
TRAINING_OPTIONS = list(dict.fromkeys(name for method in METHODS.values() for name in method.model_fields))


def configure(
    methods: Sequence[str | Method], options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> tuple[Method, ...]:
    """Apply each option to every chosen method that has it; it is an error if none does.

    A study's `defaults` yield to the options, and those to what a `Method` value was given itself.
    """
    for method in methods:
        if not isinstance(method, Method) and method not in METHODS:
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
