"""The list of methods, and options given flat for several of them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from firth.errors import SettingsError, suggest
from firth.methods.glove.method import Glove
from firth.methods.lm.method import LanguageModel
from firth.methods.method import Method
from firth.methods.svd_ppmi.method import SvdPpmi
from firth.methods.word2vec.method import Cbow, Sgns
from firth.options import Option, shown

METHODS: dict[str, type[Method]] = {method.name: method for method in (Cbow, Sgns, Glove, SvdPpmi, LanguageModel)}


def training_names() -> list[str]:
    return list(dict.fromkeys(name for method in METHODS.values() for name in method._flat_options()))


def owners_of(option: str) -> list[str]:
    return [name for name, method in METHODS.items() if option in method._flat_options()]


def training_options(defaults: Mapping[str, Any], methods: Collection[str]) -> list[Option]:
    """These methods' options, each once. A study's `defaults` overrule the methods' own."""
    options = []
    for name in training_names():
        fields = {owner: METHODS[owner].model_fields[name] for owner in owners_of(name) if owner in methods}
        if not fields:
            continue
        by_default: dict[Any, list[str]] = {}
        for owner, field in fields.items():
            by_default.setdefault(defaults.get(name, field.default), []).append(owner)
        default = next(iter(by_default)) if len(by_default) == 1 else ...
        text = "; ".join(f"{shown(value) or 'off'} for {', '.join(owners)}" for value, owners in by_default.items())
        everywhere = len(by_default) == 1 and len(fields) == len(methods)
        options.append(Option(name, field, default, shown(default) if everywhere or default is None else text))
    return options


def configure(
    methods: Sequence[str | Method], options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> tuple[Method, ...]:
    """Apply each option to every chosen method that has it; it is an error if none does.

    A study's `defaults` yield to the options, and those to what a `Method` value was given itself.
    """
    for method in methods:
        if not isinstance(method, Method) and str(method) not in METHODS:
            raise SettingsError(f"There is no method {method!r}. {suggest(str(method), METHODS)}")
    chosen = [method if isinstance(method, Method) else METHODS[method]() for method in methods]
    names = [method.name for method in chosen]
    if len(set(names)) < len(names) or not names:
        raise SettingsError(f"Give at least one method, and each once, not: {', '.join(names)}.")
    for option in options:
        if not any(option in method._flat_options() for method in chosen):
            if not (owners := owners_of(option)):
                raise SettingsError(f"Unknown option {option!r}. {suggest(option, training_names())}")
            raise SettingsError(
                f"The option {option} belongs to {' and '.join(owners)}, not to {' or '.join(names)}. Leave it out."
            )
    common = {**(defaults or {}), **options}
    return tuple(
        type(method)(
            **{name: value for name, value in common.items() if name in method._flat_options()}
            | {name: getattr(method, name) for name in method.model_fields_set}
        )
        for method in chosen
    )
