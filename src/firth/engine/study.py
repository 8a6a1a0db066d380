"""All that the engine needs of a kind of study, and how it is planned with the user's own code pinned."""

import dataclasses
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from firth.base.errors import SettingsError, warn
from firth.base.keys import is_users
from firth.base.pinned import Pinned
from firth.base.progress import tell
from firth.engine.planning import Inputs, Plan, Results
from firth.engine.settings import StudySettings
from firth.methods.listed import METHODS, Trainer
from firth.methods.method import Method
from firth.probes.association import OfCosines
from firth.probes.custom import CustomProbe, Probe
from firth.report.blocks import Chapter


def with_pinned_code(settings: StudySettings) -> tuple[StudySettings, list[str]]:
    """The study to plan from, and a warning for each method or probe whose results no other run can use."""
    changed, warnings = {}, []
    for option, values in settings:
        if isinstance(values, tuple) and any(isinstance(each, Method | OfCosines) for each in values):
            pinned, doubts = zip(*map(_pinned, values), strict=True)
            warnings += [
                f"Firth cannot tell whether {given.name} is unchanged, since it uses {doubt}. So each run makes its "
                "results anew, and an interrupted one starts over. To resume, pass it plain values and arrays."
                for given, doubt in zip(values, doubts, strict=True)
                if doubt
            ]
            if any(new is not old for new, old in zip(pinned, values, strict=True)):
                changed[option] = pinned
    return settings.model_copy(update=changed), warnings


def _pinned(given: Any) -> tuple[Any, str]:
    if isinstance(given, Method) and is_users(given) and type(given) not in METHODS.values():
        pinned = {"function": Pinned.of(given.function)} if isinstance(given, Trainer) else {}
        unique = given.model_copy(update={"version": uuid.uuid4().hex} | pinned)
        return unique, "a class that extends one of Firth's methods"
    if isinstance(given, Trainer):
        code = Pinned.of(given.function)
        return given.model_copy(update={"function": code}), code.doubt
    if isinstance(given, CustomProbe):
        code = Pinned.of(given.probe)
        return dataclasses.replace(given, probe=cast(Probe, code)), code.doubt
    if isinstance(given, OfCosines) and is_users(given):
        # A study remakes it on other words, which keeps only its class.
        code = Pinned.of(given)
        digest = code.digest
        kind = type(type(given).__name__, (type(given),), {"as_key": lambda self: (digest, self.lists)})
        return kind(*given.lists), code.doubt
    return given, ""


@dataclass(frozen=True)
class Study:
    title: str
    settings: type[StudySettings]
    plan: Callable[[Any, Inputs], Iterable[Plan]]
    """From its settings. It reads small files before it opens a corpus, so that a bad one is refused at once."""
    design: type
    """The dataclass in which a plan tells the report what results alone do not."""
    chapter: Callable[[Sequence[Results[Any]]], Chapter]
    """From the results of each method on one corpus, as far as they exist."""
    tables: Sequence[str] = ()
    """The CSV files that it may write beside results.csv. A user's file of such a name is refused before any work."""

    def plans(self, settings: StudySettings, inputs: Inputs) -> list[Plan]:
        if settings.trainers and not settings.corpora:
            raise SettingsError("Give a corpus to train on.")
        tell("Planning")
        settings, doubts = with_pinned_code(settings)
        plans = list(self.plan(settings, inputs))
        for plan in plans:
            plan.warnings += [*inputs.warnings.get(plan.setup.corpus, []), *doubts]
        for message in dict.fromkeys(message for plan in plans for message in plan.warnings):
            warn(message)
        return plans
