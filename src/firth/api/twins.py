"""Any view against its twin, with any probe."""

import numpy as np
import pandas as pd

from firth.errors import SettingsError, check_positive, some, warn
from firth.methods.listed import configure
from firth.methods.method import Method
from firth.probes.probe import Function, Probe, Reading, read
from firth.stats.intervals import Estimate, over_seeds
from firth.views.view import View
from firth.workers import local_pool, one_thread, usable_cores


def run_twins(
    view: View, measure: Probe | Function, method: Method | str, *, seeds: int = 3, jobs: int | None = None
) -> pd.DataFrame:
    """Train on a view and on its baseline under the seeds 1 to `seeds`, and measure every model.

    `measure` takes vectors, and returns a number or several by name. The result has a row for each: its mean on the
    baseline and on the view, and the mean change with a 95% interval over the seeds. There is no interval with one
    seed, or for a method without seed noise. The view's numbers are NaN if it removed a word that is measured.
    """
    if view.baseline is None:
        raise SettingsError("This view has no baseline to be compared with. Make one with remove_sentences.")
    check_positive(seeds=seeds, jobs=jobs)
    (trainer,) = configure([method], {})

    def take(own: View, seed: int) -> Reading:
        with one_thread():
            return read(measure, trainer.train(own, seed=seed))

    runs = [view.baseline, view] * seeds, np.repeat(range(1, seeds + 1), 2).tolist()
    if (workers := min(jobs or usable_cores(), 2 * seeds)) == 1:
        readings = list(map(take, *runs))
    else:
        with local_pool(workers) as pool:
            readings = list(pool.map(take, *runs))
    if lacking := list(dict.fromkeys(word for reading in readings for word in reading.lacking)):
        warn(f"A model has no vector for {some(lacking)}, so its numbers are NaN. Measure other words apart.")
    if seeds > 1 and not trainer._has_seed_noise:
        warn(
            f"{trainer.name} has no seed noise, so seeds give no interval, and one is enough. The change is exact "
            "for this corpus, but may be another in another sample of text."
        )
    rows = []
    for name, values in pd.DataFrame([reading.numbers for reading in readings]).items():
        before, after = np.asarray(values).reshape(seeds, 2).T
        change = over_seeds(after - before) if trainer._has_seed_noise else Estimate((after - before).mean())
        rows.append((name, seeds, before.mean(), after.mean(), change.value, change.low, change.high))
    return pd.DataFrame(rows, columns=["measure", "seeds", "baseline", "view", "change", "low", "high"])
