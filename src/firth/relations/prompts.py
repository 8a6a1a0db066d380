"""Prompts: the starts of sentences in which a language model is asked for a pair's second word."""

from collections.abc import Sequence

from firth.corpus.spans import as_tokens
from firth.corpus.store import Corpus
from firth.errors import InputError

FIRST, ANSWER = "{a}", "{b}"
MOST_PROMPTS = 50
PLAIN = ("{a} {b}", "{a} and {b}", "{a} of {b}", "{a} is {b}")
"""For a relation that has none. The first suits any language."""
_CAPITALS = ("{a} is the capital of {b}", "{a}, the capital of {b}", "{a} is a city in {b}", "{a}, {b}")
_PEOPLES = ("The people of {a} are {b}", "In {a}, the {b}", "{a} and the {b}", "{a} is {b}")
_COUNTERPARTS = ("The {a} and the {b}", "{a} and {b}", "{a} or {b}", "The {a} and his {b}")
KNOWN = {
    **dict.fromkeys(("capital-of", "capital-common-countries", "capital-world", "country-capital"), _CAPITALS),
    **dict.fromkeys(("people-of", "gram6-nationality-adjective"), _PEOPLES),
    **dict.fromkeys(("masculine-feminine", "family", "male-female"), _COUNTERPARTS),
    "city-in-state": ("{a} is a city in {b}", "{a} is in the state of {b}", "{a} in {b}", "{a}, {b}"),
    "currency": ("The currency of {a} is the {b}", "In {a}, the currency is the {b}", "{a} uses the {b}"),
}
"""For some built-in, Google and BATS relations. A language model wrote them."""


def checked(prompts: Sequence[str]) -> tuple[str, ...]:
    """Without repeats, stray spaces and a closing full stop."""
    tidy = tuple(dict.fromkeys(" ".join(str(prompt).split()).removesuffix(".") for prompt in prompts))
    if len(tidy) > MOST_PROMPTS:
        raise InputError(f"There are {len(tidy):,} prompts, and the limit is {MOST_PROMPTS}.")
    for prompt in tidy:
        if (prompt.count(FIRST), prompt.count(ANSWER)) != (1, 1) or not prompt.endswith(ANSWER):
            raise InputError(
                f"The prompt {prompt[:200]!r} must hold {FIRST} once, for a pair's first word, and end with {ANSWER}, "
                f"for its second, as in {_CAPITALS[0]!r}."
            )
    return tidy


def without_answer(prompt: str) -> str:
    return prompt.removesuffix(ANSWER)


def opening_words(prompt: str, corpus: Corpus) -> list[list[str]]:
    """Those before the first word and those after it, as the corpus would hold them."""
    return [as_tokens(corpus, side) for side in without_answer(prompt).split(FIRST)]
