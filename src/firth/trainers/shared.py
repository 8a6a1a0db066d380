"""Work on a baseline that a study's jobs do once and share through a file."""

import hashlib
from collections.abc import Callable
from typing import Any

import filelock
import numpy as np
from numpy.typing import NDArray

from firth.files import UNREADABLE, written
from firth.settings import fingerprint
from firth.trainers.methods import Run

Arrays = dict[str, NDArray[Any]]


def shared_arrays(run: Run, name: str, settings: object, compute: Callable[[], Arrays]) -> Arrays:
    """The result of `compute`, which must depend only on the run's baseline and vocabulary and on `settings`."""
    if run.shared is None:
        return compute()
    baseline = run.view.reference
    inputs = [hashlib.sha256(array.tobytes()).hexdigest() for array in (baseline.repeats, run.vocabulary.ids)]
    path = run.shared / f"{name}-{fingerprint(baseline.corpus.digest, *inputs, settings)}.npz"
    run.shared.mkdir(exist_ok=True)

    def read() -> Arrays | None:
        try:
            with path.open("rb") as file, np.load(file) as stored:
                return dict(stored)
        except UNREADABLE:
            return None

    if (arrays := read()) is None:
        with filelock.FileLock(path.with_suffix(".lock")):
            if (arrays := read()) is None:
                arrays = compute()
                with written(path) as partial:
                    np.savez(partial, allow_pickle=False, **arrays)
    return arrays
