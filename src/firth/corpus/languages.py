"""Languages as people name them."""

from contextlib import suppress

from firth.errors import SettingsError

WITH_SENTENCE_RULES = frozenset(
    "am ar bg bn ca da de el en es fi fr gu hi hy it ja kk kn ml mr my nl pa pl pt ru sk ta te uk".split()  # noqa: SIM905
)
"""From `language_factory` in sentencex, which cannot be asked. For any other it silently takes one of these."""


def language_code(name: str) -> str:
    """The shortest code of a language that is given by any ISO 639 code, a tag such as de-DE, or its name."""
    if name in WITH_SENTENCE_RULES:
        return name
    import langcodes

    given, code = name.strip(), None
    with suppress(LookupError):
        if langcodes.tag_is_valid(given):
            code = langcodes.get(given).language
        elif len(given) > 2:  # Two letters are a mistaken code, though some languages have such names.
            code = langcodes.find(given).language
    if not code or code.startswith("x-"):
        raise SettingsError(
            f"language={name} is not a known language. Give a code such as de, deu or de-DE, or a name such as German."
        )
    return code
