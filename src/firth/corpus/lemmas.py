"""Lemmas for untagged text, from simplemma's dictionaries. Each word is looked up without its context."""

from collections.abc import Callable
from functools import cache, partial

from firth.corpus.tokens import TOKEN
from firth.errors import SettingsError

_DICTIONARIES = {"fil": "tl", "sr": "hbs"}
"""Two of simplemma's codes, which `language_code` replaces."""


def lemmatize(word: str, language: str) -> str:
    """One word for one word. Numbers stay, and so does "wifi", whose lemma "wi-fi" is two tokens."""
    if not TOKEN.fullmatch(word) or any(map(str.isdigit, word)):
        return word
    lemma = _lemmatizer(language)(word)
    return lemma if TOKEN.fullmatch(lemma) else word


@cache
def _lemmatizer(language: str) -> Callable[[str], str]:
    try:
        import simplemma
    except ImportError:
        raise SettingsError(
            '--lemmatize needs simplemma. In a clone of Firth, run: pip install ".[lemmatize]"'
        ) from None
    lookup = partial(simplemma.Lemmatizer().lemmatize, lang=_DICTIONARIES.get(language, language))
    try:
        lookup("word")
    except ValueError:
        raise SettingsError(
            f"simplemma has no dictionary for language={language}. "
            "Give a code such as en, de or fr, or leave out --lemmatize."
        ) from None
    return lookup
