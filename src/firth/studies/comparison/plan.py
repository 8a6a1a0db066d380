"""The jobs of a comparison: for each contrast the observed grouping and its regroupings, and then the evidence."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from firth.corpus.store import Corpus
from firth.errors import SettingsError, some
from firth.measures.change import FEWEST_WORDS
from firth.measures.intervals import ALPHA
from firth.studies.comparison.measures import Change, Evidence, Words
from firth.studies.designs import Comparison
from firth.studies.jobs import Job, Measure, Plan, TrainingRecord
from firth.tables.records import column_key
from firth.trainers.methods import Method, Projected, SvdPpmi
from firth.views.slices import BLANK, UNLISTED, Contrast, Slice, Slices, Slicing

FEWEST_REGROUPINGS = round(1 / ALPHA)
"""One changed word among any number has a q-value of at least 1 in the number of different regroupings."""
SHOWN_WORDS, NEIGHBOURS, SEED = 10, 10, 1
_GROUPING_COLUMNS = """author authors authorid autor creator writer verfasser speaker speakerid user userid username
    newspaper journal publication publisher outlet source"""


class ComparisonPlanner:
    def __init__(self, study: Comparison) -> None:
        self.study = study
        self.slicing = Slicing(**study.model_dump(include=set(Slicing.model_fields)))

    def phrases(self) -> list[str]:
        return list(self.study.words)

    def plan(self, corpus: Corpus, method: Method) -> Plan:
        study, slices = self.study, self.slicing.cut(corpus)
        if isinstance(method, SvdPpmi):
            method = Projected(**method.model_dump())
        observed = [Slice(slicing=self.slicing, contrast=contrast) for contrast in slices.contrasts]
        words = list(dict.fromkeys(corpus.normalize(study.words)))
        warnings = [*self._check_power(slices), *self._suggest_group(corpus, slices)]
        warnings += [text for recipe in observed for text in _check_words(corpus, method, slices, recipe, words)]

        job = partial(Job, corpus.path, corpus.digest, method=method, seed=SEED)
        change: dict[str, Measure] = {"change": Change()}
        whole = change | {"words": Words(NEIGHBOURS), "training": TrainingRecord()}
        jobs = [
            job(
                (own := recipe.regrouped(permutation)),
                companions=(own.other,),
                tags={"contrast": index, "regrouping": permutation},
                measures=change if permutation else whole,
                keep_model=not permutation,
            )
            for permutation in range(study.permutations + 1)
            for index, recipe in enumerate(observed, 1)
        ]
        evidence = Evidence(tuple(observed), study.permutations, Change().name, tuple(words), SHOWN_WORDS, NEIGHBOURS)
        jobs.append(job(observed[0], tags={"step": "evidence"}, measures={"evidence": evidence}, stage=1))

        tokens = np.diff(corpus.offsets[corpus.document_offsets])
        members = [slices.of_document == index for index in range(len(slices.names))]
        design = {
            "slices": [
                {
                    "name": name,
                    "documents": int(own.sum()),
                    "groups": len(np.unique(slices.groups[own])),
                    "tokens": int(tokens[own].sum()),
                }
                for name, own in zip(slices.names, members, strict=True)
            ],
            "ordered": slices.ordered,
            "contrasts": [side_names(slices, contrast) for contrast in slices.contrasts],
            "blank": int((slices.of_document == BLANK).sum()),
            "unlisted": int((slices.of_document == UNLISTED).sum()),
            "words": words,
            "bar": _bar(method),
            "top": NEIGHBOURS,
            "aligned": not isinstance(method, Projected),
            **study.model_dump(include={"by", "group", "permutations"}),
        }
        return Plan(design, jobs, warnings)

    def _check_power(self, slices: Slices) -> Iterator[str]:
        remedy = "Use more documents. Cutting one up does not help: its parts share its style and topics."
        if self.study.group is not None:
            remedy = f"Use documents with more values of {self.study.group}."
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
        if self.study.permutations < needed:
            yield (
                f"{self.study.permutations} permutations are too few to find a single changed word: q < {ALPHA} needs "
                f"at least {needed}. Raise --permutations; those that are done are reused."
            )

    def _suggest_group(self, corpus: Corpus, slices: Slices) -> Iterator[str]:
        cut_up = corpus.description["options"]["documents"] in ("blocks", "lines")
        telling = {*_GROUPING_COLUMNS.split()} - {column_key(self.study.by)} | ({"file"} if cut_up else set())
        for column in corpus.description["columns"] if self.study.group is None else ():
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


def _check_words(corpus: Corpus, method: Method, slices: Slices, recipe: Slice, words: list[str]) -> Iterator[str]:
    views = [side.expand(corpus)[0] for side in (recipe, recipe.other)]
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
