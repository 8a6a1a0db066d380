"""What every report says about itself: whether it is complete, and how it was made."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from firth.errors import some
from firth.report.blocks import NO_VALUE, Block, Column, Fold, Heading, Table, Text, labels, number
from firth.studies.folder import Part, StudyFolder


def status(parts: Sequence[Part], failures: Mapping[str, str]) -> Iterator[Text]:
    unfinished = [job["label"] for part in parts for job in part.unfinished()]
    if unfinished:
        yield Text(
            f"This study is unfinished: {len(unfinished)} of {sum(len(part.jobs) for part in parts)} jobs have no "
            "result, and the figures below leave them out. Run the same command again to finish it.",
            "warning",
        )
    by_cause: dict[str, list[str]] = {}
    for label, cause in failures.items():
        by_cause.setdefault(cause, []).append(f"({label})")
    for cause, failed in by_cause.items():
        yield Text(f"Failed: {some(failed, 20)}. {cause}", "warning")
    for message in dict.fromkeys(text for _, record in _records(parts) for text in record.get("warnings", ())):
        yield Text(message, "warning")


def _records(parts: Sequence[Part]) -> Iterator[tuple[str, dict[str, Any]]]:
    for part in parts:
        for job in part.jobs:
            if record := part.result("training", **job["tags"]):
                yield job["label"], record


def kept_models(folder: StudyFolder, parts: Sequence[Part]) -> pd.DataFrame:
    """Each kept model's file. A comparison's job has one for each side."""
    rows = [
        (job["label"] + f", side {side}" * (len(job["models"]) > 1), path.relative_to(folder.path).as_posix())
        for part in parts
        for job in part.jobs
        for side, key in enumerate(job["models"], 1)
        if (path := folder.model_path(key)).exists()
    ]
    return pd.DataFrame(rows, columns=["model", "file"])


def provenance(manifest: Mapping[str, Any], parts: Sequence[Part]) -> Iterator[Block]:
    settings = dict(manifest["settings"])
    settings.pop("corpora", None)
    methods = {name: settings.pop(name) for name in list(settings) if isinstance(settings[name], dict)}
    yield Heading("How this was made")
    for name, info in manifest["corpora"].items():
        yield Text(
            f"Corpus {name}: {info['documents']:,} documents, {info['sentences']:,} sentences, {info['tokens']:,} "
            f"tokens, {info['words']:,} distinct words. The median sentence has {info['median_sentence_length']:g} "
            f"tokens, and the longest {info['longest_sentence_length']:,}."
        )
    if methods:
        options = dict.fromkeys(option for method in methods.values() for option in method)
        rows = [[option, *(_value(method.get(option)) for method in methods.values())] for option in options]
        yield Table(
            "training", "Training options for each method.", labels("Option") + list(map(Column, methods)), rows
        )

    facts = {name: _value(value) for name, value in (settings | manifest["versions"]).items()}
    for name, info in manifest["corpora"].items():
        facts[f"{name}: digest"] = info["digest"]
        facts[f"{name}: read with"] = _value(
            {key: value for key, value in info["options"].items() if value is not None}
        )
        facts |= {f"{name}: {note}": number(count) for note, count in info["notes"].items()}
    caption = "study.toml holds these settings; firth.json also holds each input file's SHA-256."
    yield Fold("Settings, versions and inputs", [Table("", caption, labels("Name", "Value"), list(facts.items()))])

    losses = [[label, *_losses(record["losses"])] for label, record in _records(parts) if "losses" in record]
    if losses:
        columns = [*labels("Model"), Column("Epochs"), *labels("Mean loss in each epoch")]
        yield Fold("Training loss", [Table("", "The loss is taken before each step.", columns, losses)])


def _losses(losses: Sequence[float | None]) -> list[str]:
    return [str(len(losses)), ", ".join(number(loss, "#.4g") for loss in losses)]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return value["name"] if "pairs" in value else ", ".join(f"{key}={_value(each)}" for key, each in value.items())
    if isinstance(value, list):
        return some(list(map(_value, value)), 30) or NO_VALUE
    return NO_VALUE if value is None else str(value).lower() if isinstance(value, bool) else str(value)
