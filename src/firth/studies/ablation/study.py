"""An ablation's options and plan: a baseline for each seed, and its twin for each relation or probe and strategy."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from firth.base.errors import InputError, SettingsError, some
from firth.base.settings import Choices, Repeated, Several
from firth.engine.planning import Inputs, Plan
from firth.engine.settings import Methods
from firth.methods.lm import LanguageModel
from firth.methods.method import Method
from firth.methods.word2vec.method import Cbow
from firth.probes.analogy import Analogies, Posed, Scoring
from firth.relations.loading import load_relations
from firth.relations.relation import Relation, checked
from firth.studies.ablation.analysis import prompt_words, prompts_of, with_prompts
from firth.studies.ablation.design import Design
from firth.studies.ablation.grid import Grid, ablations, meetings, pack
from firth.studies.probing import PROBE_OPTIONS, ProbeSettings, RelationSources, in_vocabulary
from firth.vectors.vectors import Vectors
from firth.views.lexicon import Lexicon
from firth.views.recipes import Baseline
from firth.views.strategies import STRATEGIES, strategy_named
from firth.views.view import View

Shares = Several[Annotated[float, Field(ge=0, le=1)]]
DEFAULT_POOL = 0.2


def _prompts(given: Any) -> Any:
    """Commas belong to a prompt, so several come as a list."""
    try:
        return checked([given] if isinstance(given, str) else given) if isinstance(given, str | Sequence) else given
    except InputError as error:
        raise SettingsError(str(error)) from None


class Ablation(Scoring, ProbeSettings):
    """Remove a relation's co-occurrences, and measure its analogies (Chiang et al. 2020); or the same for any probe."""

    command = "ablate"
    sizes_epochs = True
    training_defaults: ClassVar[Mapping[str, Any]] = {"window": 10}

    relations: RelationSources = Field(
        default=("builtin",), description="builtin, google, or files, folders or zips; none if only probes are given"
    )
    only: Several[str] = Field(default=(), description="only these relations; chiang2020 names the paper's 26")
    strategies: Annotated[Several[str], Choices(STRATEGIES)] = Field(
        default=("remove", "replace", "remove+", "replace+", "placebo"),
        min_length=1,
        description="what is done to the corpus",
    )
    pool: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="share of sentences held out as replacements (default: 0.2 if needed, else 0)",
    )
    method: Methods = Field(default=(Cbow(),), description="training method, or several")
    seeds: int = Field(default=3, ge=1, le=1000, description="train every model with so many seeds")
    seed: int = Field(
        default=1, ge=1, le=10**9, description="the first of those seeds; after the default, 4 gives a new replicate"
    )
    prompts: Annotated[tuple[str, ...], BeforeValidator(_prompts), Repeated] = Field(
        default=(), description='under lm, a prompt for the relations that have none, as in "{a} is the capital of {b}"'
    )
    pack: bool = Field(default=False, description="remove several relations that hardly overlap from one model")
    dose: Shares = Field(
        default=(), examples=[(0.25, 0.5, 0.75)], description="also remove just these shares of the shared sentences"
    )
    corpus_fraction: Shares = Field(
        default=(), examples=[(0.25, 0.5)], description="repeat the study on these shares of the corpus"
    )

    @classmethod
    def completed(cls, given: dict[str, Any]) -> tuple[dict[str, Any], Mapping[str, Any]]:
        def has(*names: str) -> bool:
            return any(np.size(np.array(given.get(name, ()), object)) for name in names)

        if has(*PROBE_OPTIONS) and not has("relations", "only"):
            given = {"relations": (), "strategies": ("remove", "placebo")} | given
        return super().completed(given)

    @property
    def pool_share(self) -> float:
        if self.pool is not None:
            return self.pool
        return DEFAULT_POOL if any(strategy_named(name).needs_pool for name in self.strategies) else 0.0

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Ablation":
        strategies = list(map(strategy_named, self.strategies))
        if not self.relations and not self.has_probes:
            raise SettingsError("Give something to ablate: --relations, or a probe such as --pairs A:B.")
        if not self.relations and (self.pack or any(strategy.halves for strategy in strategies)):
            raise SettingsError("pack and holdout are for relations, and there are only probes. Give --relations.")
        if self.has_probes and all(strategy.halves for strategy in strategies):
            raise SettingsError("holdout is for relations, and would leave the probes alone. Add remove,placebo to it.")
        if self.prompts and not (self.relations and any(isinstance(method, LanguageModel) for method in self.method)):
            raise SettingsError("prompts ask a language model about relations. Give --method lm and --relations.")
        if self.dose and "remove" not in self.strategies:
            raise SettingsError("dose removes a share of what the strategy remove does. Add it to --strategies.")
        for name, shares in (("dose", self.dose), ("corpus_fraction", self.corpus_fraction)):
            if shares and not {*shares} - {0, 1}:
                raise SettingsError(f"{name} needs a share between 0 and 1 for a curve, such as 0.5.")
        if 0 in self.corpus_fraction:
            raise SettingsError("corpus_fraction=0 leaves no text. Give shares above 0.")
        if self.pool == 0 and any(strategy.needs_pool for strategy in strategies):
            raise SettingsError(
                "pool=0 leaves no sentence to replace with. Give --pool 0.2, or --strategies without replace."
            )
        return self


LONG_SENTENCE = 100
"""A corpus with a tenth of its tokens in longer sentences was probably split into paragraphs."""


def plan(study: Ablation, inputs: Inputs) -> Iterator[Plan]:
    given, lists = load_relations(study.relations, study.only) if study.relations else [], study.word_lists()
    typed = study.all_probes(lists) if study.has_probes else []
    entries = [*Analogies(tuple(given), study.scoring).words, *(word for probe in typed for word in probe.words)]
    methods = [method.readied() for method in study.method]
    prompts = dict.fromkeys(prompt for relation in given for prompt in prompts_of(relation, study.prompts))
    for (name, text), method in itertools.product(inputs.open(study.corpora, entries).items(), methods):
        relations = [relation.respelled(text.corpus.normalize) for relation in given]
        spoken: list[str] = []
        if isinstance(method, LanguageModel):
            spoken = [word for prompt in prompts for word in prompt_words(prompt, text.corpus) if not method.checkpoint]
            method = method.keeping([*text.corpus.normalize(entries), *spoken])
        baseline = Baseline(pool=study.pool_share).expand(text)[0]
        method = method.trained_enough(baseline)
        known = set(method.vocabulary(baseline).words)
        answerable = [relation.name for relation in relations if _answerable(relation, known, study)]
        if relations and not answerable:
            missing = [word for relation in relations for word in relation.words if word not in known]
            raise SettingsError(
                f"No question can be answered: with min_count={method.min_count} the vocabulary lacks "
                f"{some(missing)}. Give --relations that suit this corpus, or lower --min-count."
            )
        needs = "A probe needs two, and a WEAT three targets."
        spelled, notes = study.probes_in(Lexicon.of(baseline, method.min_count), lists)
        held, warnings = in_vocabulary(spelled, known, lists, method, needs, meetings)
        warnings += notes
        probes = list(held.values())
        doses, fractions = (sorted({*shares} - {0, 1}) for shares in (study.dose, study.corpus_fraction))
        measurable = {1.0: [probe.name for probe in probes]}
        for fraction in fractions:  # Also refuses a sample that is too small, before anything is trained.
            sample = Baseline(pool=study.pool_share, corpus_fraction=fraction).expand(text)[0]
            left = set(method.vocabulary(sample).words)
            measurable[fraction] = [probe.name for probe in probes if left.issuperset(probe.words)]
            if lacking := [word for probe in probes for word in probe.words if word not in left]:
                warnings.append(
                    f"At corpus_fraction={fraction:g} the vocabulary lacks {some(list(dict.fromkeys(lacking)))}, so "
                    "the probes with those words have no value there."
                )
            if unread := sorted(known.intersection(spoken) - left):
                warnings.append(f"At corpus_fraction={fraction:g} the prompts have unknown words: {some(unread)}.")
        alone = Design(
            relations=relations,
            answerable=answerable,
            strategies=list(study.strategies),
            seeds=study.seeds,
            seed=study.seed,
            pool=study.pool_share,
            scoring=study.scoring,
            dose=doses,
            corpus_fraction=fractions,
            probes=[probe.name for probe in probes],
            noisy=method.has_seed_noise,
        )
        if isinstance(method, LanguageModel):
            alone, unread = with_prompts(alone, study.prompts, text.corpus, known, any_words=bool(method.checkpoint))
            warnings += unread
        packed = partial(_packed, alone, baseline, method)
        design = packed() if study.pack else alone
        grid = Grid(design, probes, measurable, inputs.setup(name, method, metadata=()), inputs)
        jobs = [job for seed in design.each_seed for job in grid.jobs(seed)]
        warnings += [*_missing_words(design, known, method), *_long_sentences(text)]
        yield Plan(design, jobs, warnings, remarks=partial(_savings, design, packed))


def _packed(design: Design, baseline: View, method: Method) -> Design:
    any_answer, answerable = design.scoring.any_answer, design.answerable
    pairs = {
        relation.name: relation.banned_pairs(any_answer) for relation in design.relations if relation.name in answerable
    }
    kinds = sorted({strategy_named(name).any_two for name in design.strategies})
    packings = [pack(baseline, pairs, kind, design.each_seed, method.min_count) for kind in kinds]
    return replace(design, packings=packings)


def _savings(design: Design, packed: Callable[[], Design]) -> list[str]:
    def models(variant: Design) -> int:
        return sum(len(list(ablations(variant, seed))) for seed in variant.each_seed)

    if len(design.answerable) < 2:
        return []
    before, after = models(replace(design, packings=[])), models(design if design.packings else packed())
    if after == before:
        return ["Packing saves nothing, since the relations overlap too much."]
    return [
        f"{'Packing needs' if design.packings else '--pack would need'} {after:,} ablated models in the place of "
        f"{before:,}, which saves {1 - after / before:.0%} of their time."
    ]


def _answerable(relation: Relation, known: set[str], scoring: Scoring) -> bool:
    words = sorted(known.intersection(Analogies((relation,), scoring).words))
    return bool(Posed(Vectors(words, np.ones((len(words), 1))), relation, scoring, exact=True).known.any())


def _missing_words(design: Design, known: set[str], method: Method) -> list[str]:
    return [
        f"{relation.name}: {len(missing)} of {len(relation.words)} words are not in the vocabulary "
        f"(min_count={method.min_count}{f', max_words={method.max_words}' if method.max_words else ''}), so "
        f"{'their questions are not answered' if relation.name in design.answerable else 'it has no score'}: "
        f"{some(missing)}."
        for relation in design.relations
        if (missing := [word for word in relation.words if word not in known])
    ]


def _long_sentences(text: View) -> list[str]:
    corpus, tokens, longest = text.corpus, 0, 0
    for first, last in corpus.stretches():
        lengths = np.diff(corpus.offsets[first : last + 1]) * text.repeats[first:last]
        longest = max(longest, int(lengths.max()))
        tokens += int(lengths[lengths > LONG_SENTENCE].sum())
    if (share := tokens / text.word_counts.sum()) < 0.1:
        return []
    return [
        f"{share:.0%} of the text is in sentences of over {LONG_SENTENCE} tokens (the longest "
        f"has {longest:,}). They are probably paragraphs, so a removal takes "
        "far more than a sentence. Ingest text that has its punctuation, or one sentence a line."
    ]
