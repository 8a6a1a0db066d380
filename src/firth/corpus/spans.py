"""Where a store's tokens stand in its sentences as they were written."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus, token_rule
from firth.corpus.tokens import TOKEN, TokenRule

Span = tuple[int, int]
_SAMPLED = 15


def written(corpus: Corpus, sentences: Sequence[int]) -> list[tuple[str, list[Span | None]]]:
    """Each sentence's text, and the characters of each of its tokens; None for one that cannot be placed."""
    rule, texts = token_rule(corpus), corpus._texts(sentences)
    return [(text, spans(text, corpus.sentence(index), rule)) for index, text in zip(sentences, texts, strict=True)]


def spans(text: str, words: Sequence[str], rule: TokenRule) -> list[Span | None]:
    """Both are cut into runs of letters, since a token may be a phrase, or a lemma that is spelled unlike its form.

    Equally many runs are matched in order. Otherwise those that are spelled alike anchor the ones between them.
    """
    found = list(TOKEN.finditer(text))
    runs = [(index, run) for index, word in enumerate(words) for run in TOKEN.findall(word)]
    blocks = [(0, len(runs), 0, len(found))]
    if len(found) != len(runs):
        sides = [rule.fold_raw(run) for _, run in runs], [rule.fold_raw(each[0]) for each in found]
        blocks = [code[1:] for code in SequenceMatcher(None, *sides, autojunk=False).get_opcodes()]
    places: list[list[int]] = [[] for _ in words]
    for first, last, start, stop in blocks:
        if last - first == stop - start:
            for (index, _), each in zip(runs[first:last], found[start:stop], strict=True):
                places[index] += each.span()
        elif last > first and runs[first][0] == runs[last - 1][0]:  # One word, such as one with a soft hyphen.
            places[runs[first][0]] += [place for each in found[start:stop] for place in each.span()]
    return [(min(own), max(own)) if own else None for own in places]


def usual_forms(corpus: Corpus, words: Sequence[str], positions: Sequence[NDArray[np.int64]]) -> list[str]:
    """How each word is most often written, as "Paris" for paris, judged by a few of its uses at these positions."""
    chosen = [own[:: max(1, len(own) // _SAMPLED)][:_SAMPLED] for own in positions]
    homes = [np.searchsorted(corpus.offsets, own, "right") - 1 for own in chosen]
    sentences = np.unique(np.concatenate(homes)).tolist()
    found, forms = dict(zip(sentences, written(corpus, sentences), strict=True)), []
    for word, own, places in zip(words, homes, chosen, strict=True):
        seen: Counter[str] = Counter()
        for sentence, place in zip(own.tolist(), (places - corpus.offsets[own]).tolist(), strict=True):
            if span := found[sentence][1][place]:
                seen[found[sentence][0][slice(*span)]] += 1
        forms.append(seen.most_common(1)[0][0] if seen else word.replace("_", " "))
    return forms
