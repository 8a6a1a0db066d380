"""Languages as people name them."""


def language_code(name: str) -> str:
    return name
