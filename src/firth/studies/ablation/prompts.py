"""A language model's second kind of question: which prompts it gets, and its answers as results of their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.engine.results import Results
from firth.errors import SettingsError, some
from firth.probes.analogy import UNKNOWN, credit
from firth.probes.prompted import by_chance, candidates
from firth.relations.prompts import KNOWN, PLAIN, opening_words
from firth.relations.relation import Relation
from firth.stats.intervals import Estimate, Scored, over_relations
from firth.studies.ablation.design import BASELINE, Design, Prompting
from firth.studies.ablation.measures import Prompted
from firth.studies.ablation.results import SCORE, AblationResults


def prompts_of(relation: Relation, given: Sequence[str]) -> tuple[str, ...]:
    known = KNOWN.get(relation.name) if relation.dataset != "custom" else None
    return relation.prompts or tuple(given) or known or PLAIN


def prompt_words(prompt: str, corpus: Corpus) -> list[str]:
    return [word for side in opening_words(prompt, corpus) for word in side]


def with_prompts(
    design: Design, given: Sequence[str], corpus: Corpus, known: set[str], any_words: bool
) -> tuple[Design, list[str]]:
    """The design with each relation's prompts, and warnings. Only a checkpoint reads `any_words`."""
    prompting, warnings = dict[str, Prompting](), []
    for relation in design.relations:
        wanted = prompts_of(relation, given)
        lacking = {own: [] if any_words else [w for w in prompt_words(own, corpus) if w not in known] for own in wanted}
        usable = [own for own in wanted if not lacking[own]]
        missing = sorted({word for own in lacking.values() for word in own})
        if not candidates(relation, known, design.scoring.any_answer)[0]:
            continue
        if not usable:
            raise SettingsError(
                f"No prompt of {relation.name} can be read, since the vocabulary lacks {some(missing)}. Give --prompts "
                "in the corpus's own words."
            )
        if missing:
            warnings.append(
                f"{relation.name}: {len(wanted) - len(usable)} of {len(wanted)} prompts are left out, since the "
                f"vocabulary lacks {some(missing)}. --prompts gives others."
            )
        prompting[relation.name] = Prompting(usable, by_chance(relation, known, design.scoring.any_answer))
    return replace(design, prompting=prompting), warnings


class PromptResults(AblationResults):
    """The same models under a name of their own. Each pair is one question."""

    answers = Prompted

    def __init__(self, results: Results[Design]) -> None:
        super().__init__(results)
        self.method += "-prompts"
        self.relations = [relation for relation in self.relations if relation.name in self.design.prompting]
        self.answerable = [relation for relation in self.answerable if relation in self.relations]

    def questions(self, relation: Relation) -> NDArray[np.int64]:
        return relation.lone_pairs

    def nearest(self, relation: Relation, strategy: str, seed: int, **tags: object) -> None:
        return None

    def over_chance(self) -> dict[Relation, Estimate]:
        scored = {}
        for relation in self.relations:
            if (ranks := self.paired(relation, BASELINE)) is not None:
                answered, chance = ranks[0, 0] != UNKNOWN, self.design.prompting[relation.name].chance
                scored[relation] = Scored(credit(ranks[0][:, answered])[SCORE] - chance, relation.lone_pairs[answered])
        return dict(zip(scored, over_relations(list(scored.values())), strict=True))
