"""The jobs of a comparison: for each contrast the observed grouping and its regroupings, and then the evidence."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from firth.corpus.options import JOINED_BY
from firth.corpus.store import Corpus, is_store
from firth.engine.inputs import Inputs
from firth.engine.jobs import Job, Measure
from firth.engine.measures import TrainingRecord
from firth.engine.planning import Expected, Plan, uncollected, usual_report
from firth.engine.results import Results
from firth.engine.sketch import Cost, Sketch
from firth.errors import SettingsError, some
from firth.methods.method import Method
from firth.methods.svd_ppmi.method import Projected, SvdPpmi
from firth.progress import counting
from firth.stats.change import FEWEST_WORDS, against_chance
from firth.stats.intervals import ALPHA
from firth.studies.comparison.measures import Change, Evidence, Grouping, Words, stacked
from firth.studies.comparison.settings import Comparison
from firth.tables.records import column_key
from firth.views.selection import documents_in
from firth.views.slices import BLANK, UNLISTED, Contrast, Slice, Slices, Slicing
from firth.views.view import View

FEWEST_REGROUPINGS = round(1 / ALPHA)
"""One changed word among any number has a q-value of at least 1 in the number of different regroupings."""
SHOWN_WORDS, NEIGHBOURS, SEED = 10, 10, 1
_GROUPING_COLUMNS = """author authors authorid autor creator writer verfasser speaker speakerid user userid username
    newspaper journal publication publisher outlet source"""


@dataclass(frozen=True)
class SliceSize:
    name: str
    documents: int
    groups: int
    tokens: int


@dataclass(frozen=True)
class Design:
    slices: list[SliceSize]
    ordered: bool
    contrasts: list[list[str]]
    blank: int
    unlisted: int
    words: list[str]
    bar: str
    """What a word needs to be compared."""
    top: int
    by: str
    group: str | None
    permutations: int
    note: str = ""


def plan(study: Comparison, inputs: Inputs) -> Iterator[Plan]:
    sources = study.corpora
    paths = sources[0].paths
    if len(sources) == 1 and len(paths) > 1 and (column_key(study.by) == JOINED_BY or any(map(is_store, paths))):
        sources = tuple(sources[0].apart())
    for (name, text), method in itertools.product(inputs.open(sources, study.words, join=True).items(), study.method):
        own = Projected(**method.model_dump()) if isinstance(method, SvdPpmi) else method
        yield _plan(study, inputs, name, text, own)


def _plan(study: Comparison, inputs: Inputs, name: str, text: View, method: Method) -> Plan:
    corpus = text.corpus
    slicing = Slicing(by=study.by, split=study.split, slices=study.slices, group=study.group, dates=study._dates())
    slices = slicing.cut(corpus, documents_in(text))
    if not slices.scale or slices.scale.kind != "dates":
        slicing = slicing.model_copy(update={"dates": None})
    observed = [Slice(slicing=slicing, contrast=contrast) for contrast in slices.contrasts]
    words = list(dict.fromkeys(corpus.normalize(study.words)))
    warnings = [*_check_power(study, slices), *_suggest_group(study, corpus, slices)]
    warnings += [each for recipe in observed for each in _check_words(text, method, slices, recipe, words)]

    setup = inputs.setup(name, method, metadata=(slicing, slices.of_document.tolist(), slices.groups.tolist()))
    change: list[Measure[Any]] = [Change()]
    whole = [*change, Words(NEIGHBOURS), TrainingRecord()]
    jobs = []
    with uncollected():
        for permutation in counting(range(study.permutations + 1), "Planning the regroupings", inputs.progress):
            for index, recipe in enumerate(observed, 1):
                own, tags = recipe.regrouped(permutation), {"contrast": index, "regrouping": permutation}
                job = partial(Job, setup, own, SEED, tags, companions=(own.other,))
                jobs.append(job(change, alike=index) if permutation else job(whole, keep_model=True))

    def evidence(leading: list[str]) -> list[Job]:
        shown = Evidence(
            tuple(observed), study.permutations, Change().name, tuple(words), SHOWN_WORDS, NEIGHBOURS, leading
        )
        return [Job(setup, observed[0], SEED, {"step": "evidence"}, [shown], trains=False)]

    def report(sketch: Sketch) -> Cost:
        """It holds each word's change in every grouping, and works on one contrast's at a time."""
        values, rows = len(jobs) * len(sketch.words), len(observed) * len(sketch.words) / 2
        memory = 60e6 + values * (12 + 80 / len(observed))
        return usual_report(sketch) + Cost(sketch.steps(10 * values + 2000 * rows), memory, 200 * rows)

    design = Design(
        slices=list(_sizes(corpus, slices)),
        ordered=slices.ordered,
        contrasts=[side_names(slices, contrast) for contrast in slices.contrasts],
        blank=int((slices.of_document == BLANK).sum()),
        unlisted=int((slices.of_document == UNLISTED).sum()),
        words=words,
        bar=_bar(method),
        top=NEIGHBOURS,
        note=slices.scale.note if slices.scale else "",
        **study.model_dump(include={"by", "group", "permutations"}),
    )
    return Plan(
        design,
        jobs,
        warnings,
        later=[Expected(lambda results: evidence(_leading(results)), evidence([]))],
        report=report,
    )


def groupings(results: Results[Design], contrast: int) -> list[Grouping]:
    """Those that are done, the observed one first; none without that."""
    found = [results.get(Change, contrast=contrast, regrouping=n) for n in range(results.design.permutations + 1)]
    return [each for each in found if each] if found[0] else []


def _leading(results: Results[Design]) -> list[str]:
    """The words with the highest score in any contrast."""
    contrasts = range(1, len(results.design.contrasts) + 1)
    best = np.fmax.reduce([against_chance(*stacked(groupings(results, index))).score for index in contrasts])
    compared = results.get(Words, contrast=1, regrouping=0)
    assert compared is not None
    return [compared.words[row] for row in np.argsort(-best, kind="stable")[:SHOWN_WORDS] if np.isfinite(best[row])]


def _sizes(corpus: Corpus, slices: Slices) -> Iterator[SliceSize]:
    tokens = np.diff(corpus.offsets[corpus.document_offsets])
    for index, name in enumerate(slices.names):
        own = slices.of_document == index
        yield SliceSize(name, int(own.sum()), len(np.unique(slices.groups[own])), int(tokens[own].sum()))


def _check_power(study: Comparison, slices: Slices) -> Iterator[str]:
    remedy = "Use more documents. Cutting one up does not help: its parts share its style and topics."
    if study.group is not None:
        remedy = f"Use documents with more values of {study.group}."
    needed = FEWEST_REGROUPINGS * len(slices.contrasts)
    for contrast in slices.contrasts:
        ways, between = slices.ways(contrast), " and ".join(map(repr, side_names(slices, contrast)))
        if ways < 2:
            raise SettingsError(f"There are too few documents to regroup between {between}. {remedy}")
        if ways < needed:
            yield (
                f"There are too few documents to find a single changed word between {between}: they can be "
                f"divided in only {ways:.0f} ways, and q < {ALPHA} needs {needed}. {remedy}"
            )
    if study.permutations < needed:
        yield (
            f"{study.permutations} permutations are too few to find a single changed word: q < {ALPHA} needs "
            f"at least {needed}. Raise --permutations; those that are done are reused."
        )


def _suggest_group(study: Comparison, corpus: Corpus, slices: Slices) -> Iterator[str]:
    cut_up = corpus.description["options"]["documents"] in ("blocks", "lines")
    telling = {*_GROUPING_COLUMNS.split()} - {column_key(study.by)} | ({"file"} if cut_up else set())
    for column in corpus.description["columns"] if study.group is None else ():
        if column_key(column) not in telling:
            continue
        codes = corpus.column(column)[1]
        known = (slices.of_document >= 0) & (codes >= 0)
        values, cells = len(np.unique(codes[known])), np.unique([codes[known], slices.of_document[known]], axis=1)
        if values == known.sum():
            continue
        if values > len(slices.names):
            yield (
                f"Some documents share their {column}, whose style can pass for change. "
                f"--group {column} moves them together."
            )
        elif cells.shape[1] == values > 1:
            yield (
                f"No {column} has documents in two slices, and there are only {values}. Their documents are taken "
                "as independent, so style and topic will pass for change."
            )


def side_names(slices: Slices, contrast: Contrast) -> list[str]:
    return [slices.names[side[0]] if len(side) == 1 else "the rest" for side in contrast]


def _check_words(text: View, method: Method, slices: Slices, recipe: Slice, words: list[str]) -> Iterator[str]:
    views = [side.expand(text)[0] for side in (recipe, recipe.other)]
    vocabulary = method._vocabulary(views[0])
    enough = np.minimum(*(view.word_counts[vocabulary.ids] for view in views)) >= method.min_count
    between = " and ".join(map(repr, side_names(slices, recipe.contrast)))
    if enough.sum() < FEWEST_WORDS:
        raise SettingsError(
            f"Only {enough.sum()} word(s) occur {method.min_count} times in both {between}, and the test needs "
            f"{FEWEST_WORDS}. Lower --min-count, or use larger slices."
        )
    if not isinstance(method, Projected) and enough.sum() < 2 * method.dim:
        yield (
            f"Only {enough.sum():,} words align the {method.dim} dimensions of {between}, so the rotation can hide "
            "a change. Lower --dim, or use svd-ppmi."
        )
    compared = {word for word, met in zip(vocabulary.words, enough, strict=True) if met}
    if rare := [word for word in words if word not in compared]:
        yield f"Too rare to compare between {between} ({_bar(method)}): {some(rare)}."


def _bar(method: Method) -> str:
    capped = f", and be among the {method.max_words:,} most frequent (max_words)" if method.max_words else ""
    return f"a word must occur {method.min_count:,} times on both sides{capped}"
