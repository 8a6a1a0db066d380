"""Asking a language model for each pair's second word by prompts."""

from collections.abc import Collection, Sequence

import numpy as np

from firth.methods.training import Ask
from firth.probes.analogy import UNKNOWN, Answers
from firth.probes.ranking import TIE
from firth.relations.relation import Relation


def candidates(relation: Relation, known: Collection[str], any_answer: bool) -> tuple[list[str], list[str]]:
    """The first words and the answers of the pairs that are in the vocabulary."""
    pairs = [pair for pair in relation.banned_pairs(any_answer) if all(word in known for word in pair)]
    firsts, answers = (list(dict.fromkeys(pair[side] for pair in pairs)) for side in (0, 1))
    return (firsts, answers) if min(len(firsts), len(answers)) > 1 else ([], [])


def answer_prompts(
    ask: Ask, relation: Relation, prompts: Sequence[str], known: Collection[str], any_answer: bool
) -> Answers:
    """Each pair is one question, and its answer is ranked among the relation's own. A tie counts against it.

    An answer scores its log probability, summed over the prompts, less its prior: its mean over all the first words.
    The first word itself is no rival.
    """
    firsts, answers = candidates(relation, known, any_answer)
    ranks, rivals = np.full(len(relation.pairs), UNKNOWN), [""] * len(relation.pairs)
    if not firsts:
        return Answers(ranks, rivals)
    table, words = np.sum([ask(prompt, firsts, answers) for prompt in prompts], axis=0), np.array(answers)
    scores = dict(zip(firsts, table - table.mean(axis=0), strict=True))
    for index, ((first, _), accepted) in enumerate(zip(relation.pairs, relation.answers(any_answer), strict=True)):
        if first in scores and (right := np.isin(words, accepted)).any():
            wrong = np.where(right | (words == first), -np.inf, scores[first])
            ranks[index] = 1 + (wrong >= scores[first][right].max() - TIE).sum()
            rivals[index] = answers[wrong.argmax()] if np.isfinite(wrong).any() else ""
    return Answers(ranks, rivals)


def by_chance(relation: Relation, known: Collection[str], any_answer: bool) -> float:
    """The mean reciprocal rank if the answers were put in random order."""
    firsts, answers = map(set, candidates(relation, known, any_answer))
    expected = []
    for (first, _), accepted in zip(relation.pairs, relation.answers(any_answer), strict=True):
        if first in firsts and (right := len(answers.intersection(accepted))):
            left = right + np.arange(len(answers - {first, *accepted}), -1, -1)
            reached = np.cumprod([1, *(1 - right / left[:-1])])
            expected.append(reached * right / left @ (1 / np.arange(1, len(left) + 1)))
    return float(np.mean(expected)) if expected else np.nan
