"""Any view against its twin, with any measure."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from firth.errors import SettingsError, check_positive
from firth.measures.intervals import over_seeds
from firth.trainers.methods import Method, configure
from firth.vectors.vectors import Vectors
from firth.views.view import View
from firth.workers import local_pool, one_thread, usable_cores

VectorMeasure = Callable[[Vectors], float | Mapping[str, float]]


def run_twins(
    view: View, measure: VectorMeasure, method: Method | str, *, seeds: int = 3, jobs: int | None = None
) -> pd.DataFrame:
    """Train on a view and on its baseline under the seeds 1 to `seeds`, and measure every model.

    `measure` returns a number, or several by name. The result has a row for each: its mean on the baseline and
    on the view, and the mean change with a 95% interval over the seeds (NaN with one seed).
    """
    if view.baseline is None:
        raise SettingsError("This view has no baseline to be compared with. Make one with remove_sentences.")
    check_positive(seeds=seeds, jobs=jobs)
    (trainer,) = configure([method], {})

    def take(own: View, seed: int) -> dict[str, float]:
        with one_thread():
            found = measure(trainer.train(own, seed=seed))
        return {
            name: float(value) for name, value in (found if isinstance(found, Mapping) else {"measure": found}).items()
        }

    runs = [view.baseline, view] * seeds, [seed for seed in range(1, seeds + 1) for _ in "ab"]
    if (workers := min(jobs or usable_cores(), 2 * seeds)) == 1:
        table = pd.DataFrame(map(take, *runs))
    else:
        with local_pool(workers) as pool:
            table = pd.DataFrame(pool.map(take, *runs))
    rows = []
    for name, values in table.items():
        before, after = np.asarray(values).reshape(seeds, 2).T
        change = over_seeds(after - before)
        rows.append((name, seeds, before.mean(), after.mean(), change.value, change.low, change.high))
    return pd.DataFrame(rows, columns=["measure", "seeds", "baseline", "view", "change", "low", "high"])
