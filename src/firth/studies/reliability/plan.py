"""The jobs of a reliability study: one for each run, and then one that reads all their models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from firth.corpus.store import Corpus
from firth.corpus.tokens import fold
from firth.errors import SettingsError, some, suggest
from firth.relations.loading import load_relations
from firth.relations.words import read_words
from firth.studies.designs import Reliability
from firth.studies.jobs import Job, Measure, Plan, TrainingRecord
from firth.studies.reliability.measures import Accuracy, Consensus, Neighbours
from firth.studies.vector_files import VectorFiles
from firth.trainers.methods import Method
from firth.views.bootstrap import Bootstrap
from firth.views.recipes import Baseline, Recipe
from firth.views.view import View

FEWEST_UNITS, FEW_UNITS = 5, 20
"""Resampling is refused under the first number of documents or sentences, and warned of under the second."""
PROBES = 1000
"""Words spread over all frequencies, since the anchors show only the top of the range."""
SHOWN_WORDS = 3


class ReliabilityPlanner:
    def __init__(self, study: Reliability) -> None:
        self.study = study
        self.relations = load_relations(study.relations, study.only) if study.relations else []
        self.anchors = read_words(study.anchors) if isinstance(study.anchors, Path) else study.anchors

    def phrases(self) -> list[str]:
        listed = () if isinstance(self.anchors, int) else self.anchors
        return [*listed, *self.study.words, *(word for relation in self.relations for word in relation.words)]

    def plan(self, corpus: Corpus, method: Method) -> Plan:
        study = self.study
        warnings = self._check_resampling(corpus)
        vocabulary = method._vocabulary(View.whole(corpus))
        counts = dict(zip(vocabulary.words, corpus.counts[vocabulary.ids].tolist(), strict=True))
        eligible = vocabulary.words
        if study.pos is not None:
            tagged = set(corpus.words(_words_tagged(corpus, study.pos)))
            eligible = [word for word in eligible if word in tagged]
        job = partial(Job, corpus.path, corpus.digest, method=method, keep_model=True)
        runs = [
            (Baseline() if study.resample == "none" else Bootstrap(unit=study.resample, seed=seed), seed)
            for seed in range(1, study.runs + 1)
        ]
        return self._plan_runs(job, runs, counts, eligible, corpus.normalize, warnings)

    def plan_files(self) -> Plan:
        files = VectorFiles.read(self.study.vectors, self.study.limit)
        spellings = {fold(word): word for word in reversed(files.words)} | {word: word for word in files.words}

        def normalize(entries: Sequence[str]) -> list[str]:
            return [spellings.get(entry) or spellings.get(fold(entry), entry) for entry in entries]

        warnings = []
        if len(files.words) < max(files.sizes):
            sizes = ", ".join(f"{size:,}" for size in files.sizes)
            warnings.append(f"The files have {sizes} words. Only the {len(files.words):,} in all of them are used.")
        runs = [(Baseline(), run) for run in range(1, len(files.paths) + 1)]
        job = partial(Job, None, "", method=files)
        plan = self._plan_runs(job, runs, dict.fromkeys(files.words), list(files.words), normalize, warnings)
        plan.design["files"] = dict(zip(files.paths, files.digests, strict=True))
        return plan

    def _plan_runs(
        self,
        job: Callable[..., Job],
        runs: Sequence[tuple[Recipe, int]],
        counts: Mapping[str, int | None],
        eligible: list[str],
        normalize: Callable[[Sequence[str]], list[str]],
        warnings: list[str],
    ) -> Plan:
        """`counts` holds the whole vocabulary, most frequent first, and `eligible` those words that may be anchors."""
        study = self.study

        def known(words: Sequence[str], option: str) -> list[str]:
            spelled = dict.fromkeys(normalize(words))
            if missing := [word for word in spelled if word not in counts]:
                warnings.append(f"Of {option}, these are not in the vocabulary and are left out: {some(missing)}.")
            return [word for word in spelled if word in counts]

        if isinstance(self.anchors, int):
            anchors = eligible[: self.anchors]
            if 0 < len(anchors) < self.anchors:
                warnings.append(f"The vocabulary gives only {len(anchors):,} anchor words, not {self.anchors:,}.")
        else:
            listed = set(known(self.anchors, "anchors"))
            anchors = [word for word in counts if word in listed]
        if not anchors:
            wanted = f"tagged {study.pos}" if isinstance(self.anchors, int) else f"of {some(self.anchors)}"
            raise SettingsError(f"No anchor: no word {wanted} is in the vocabulary. Check --anchors and --min-count.")
        if len(counts) <= study.top:
            raise SettingsError(
                f"top={study.top} needs more words than the vocabulary's {len(counts)}. Lower it or --min-count."
            )
        shown = known(study.words, "words") or anchors[:SHOWN_WORDS]
        probes = [eligible[rank - 1] for rank in np.unique(np.geomspace(1, len(eligible), PROBES).astype(int))]
        neighbours = Neighbours(tuple(dict.fromkeys([*anchors, *shown, *probes])), study.top)

        measures: dict[str, Measure] = {"training": TrainingRecord(), "neighbours": neighbours}
        if self.relations:
            measures["accuracy"] = Accuracy(tuple(relation.respelled(normalize) for relation in self.relations))
        jobs = [job(recipe, seed=seed, tags={"run": seed}, measures=measures) for recipe, seed in runs]
        consensus = Consensus(Neighbours(tuple(dict.fromkeys([*anchors, *shown])), study.top), tuple(runs))
        jobs.append(job(runs[0][0], seed=1, tags={"run": "consensus"}, measures={"consensus": consensus}, stage=1))
        design = {
            "words": neighbours.words,
            "counts": [counts[word] for word in neighbours.words],
            "anchors": len(anchors),
            "shown": shown,
            "listed": not isinstance(self.anchors, int),
            "runs": len(runs),
            **study.model_dump(include={"top", "resample", "pos"}),
        }
        return Plan(design, jobs, warnings)

    def _check_resampling(self, corpus: Corpus) -> list[str]:
        unit = self.study.resample
        size = corpus.document_count if unit == "documents" else corpus.sentence_count
        remedy = "Use --resample sentences, or ingest with --documents blocks or lines." if unit == "documents" else ""
        if unit == "none" or size >= FEW_UNITS:
            return []
        if size < FEWEST_UNITS:
            raise SettingsError(
                f"The corpus has too few {unit} to resample: {size}, and at least {FEWEST_UNITS} are needed. {remedy}"
            )
        return [f"With only {size} {unit}, resampling gives a rough picture of other collections. {remedy}"]


def _words_tagged(corpus: Corpus, tag: str) -> list[int]:
    """The words whose commonest tag is this one. Tied tags go to the first in the alphabet."""
    tags = corpus.description["tags"]
    if not tags:
        raise SettingsError(
            f"pos={tag} needs tagged text, and this corpus has no tags. Leave it out, or give --anchors."
        )
    if tag not in tags:
        raise SettingsError(f"This corpus has no tag {tag!r}. {suggest(tag.upper(), tags)}")
    commonest = corpus.tag_counts().sort_values(["count", "tag"], ascending=[False, True]).drop_duplicates("word")
    return list(commonest.word[commonest.tag == tag])
