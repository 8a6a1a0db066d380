"""The views of an ablation, and setting a view against its twin."""

import numpy as np
import pandas as pd

from firth.api.views import as_view, phrased_store
from firth.base.errors import SettingsError, check_positive, some, warn
from firth.base.files import PathLike
from firth.base.workers import local_pool, one_thread, usable_cores
from firth.corpus.store import Corpus
from firth.methods.listed import configure
from firth.methods.method import Method
from firth.probes.custom import Function, Probe, Reading, read
from firth.relations.loading import RelationSource, load_relations
from firth.stats.intervals import Estimate, over_seeds
from firth.studies.ablation.design import BASELINE
from firth.studies.ablation.study import Ablation
from firth.views.recipes import Baseline
from firth.views.strategies import Ablated, strategy_named
from firth.views.view import View


def strategy_view(
    corpus: Corpus | View | PathLike,
    relation: RelationSource,
    strategy: str,
    *,
    pool: float | None = None,
    seed: int = 1,
    any_answer: bool = False,
) -> View:
    """The sentences that `ablate` trains on for one relation and strategy; "default" gives the baseline.

    The pool is 0.2 for the replacing strategies and else 0, so give a study's own to get its views. Only this
    relation's phrases are joined, as in a study of it alone.
    """
    study = Ablation(strategies=("remove" if strategy == BASELINE else strategy,), pool=pool)
    start, baseline = as_view(corpus), Baseline(pool=study.pool_share)
    corpus, twin = start.corpus, baseline.expand(start)[0]
    if strategy == BASELINE:
        return twin
    if len(found := load_relations(relation)) > 1:
        raise SettingsError(f"A strategy ablates one relation. Choose among: {some([each.name for each in found])}.")
    pairs = found[0].respelled(corpus.normalize).banned_pairs(any_answer)
    recipe = Ablated(parent=baseline, pairs=pairs, strategy=strategy_named(strategy), seed=seed)
    with phrased_store(corpus, [word for pair in pairs for word in pair]) as phrased:
        view, facts = recipe.expand(View(phrased, start.repeats))
    if short := facts.shortfall:
        warn(f"The pool is short of sentences for: {some([f'{word} ({count:,})' for word, count in short.items()])}.")
    if np.array_equal(view.repeats, twin.repeats):
        warn(f"The strategy {strategy} removes no sentence for {found[0].name}. Check that the corpus has its words.")
    return View(corpus, view.repeats, twin)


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

    def take(twin: View, seed: int) -> Reading:
        with one_thread():
            return read(measure, trainer.train(twin, seed=seed))

    runs = [view.baseline, view] * seeds, np.repeat(range(1, seeds + 1), 2).tolist()
    if (workers := min(jobs or usable_cores(), 2 * seeds)) == 1:
        readings = list(map(take, *runs))
    else:
        with local_pool(workers) as pool:
            readings = list(pool.map(take, *runs))
    if lacking := list(dict.fromkeys(word for reading in readings for word in reading.lacking)):
        warn(f"A model has no vector for {some(lacking)}, so its numbers are NaN. Measure other words apart.")
    if seeds > 1 and not trainer.has_seed_noise:
        warn(
            f"{trainer.name} has no seed noise, so seeds give no interval, and one is enough. The change is exact "
            "for this corpus, but may be another in another sample of text."
        )
    rows = []
    for name, values in pd.DataFrame([reading.numbers for reading in readings]).items():
        before, after = np.asarray(values).reshape(seeds, 2).T
        change = over_seeds(after - before) if trainer.has_seed_noise else Estimate((after - before).mean())
        rows.append((name, seeds, before.mean(), after.mean(), change.value, change.low, change.high))
    return pd.DataFrame(rows, columns=["measure", "seeds", "baseline", "view", "change", "low", "high"])
