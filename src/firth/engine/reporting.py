"""From a study folder's results to its report: the study's chapter, whether it is complete, and how it was made."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
from pydantic import ValidationError

from firth.base.errors import InputError, some, warn
from firth.base.output import holding
from firth.base.progress import counting, tell
from firth.base.wording import NO_VALUE, counted, listed, number
from firth.corpus.synthetic import PREFIX, SYNTHETIC
from firth.engine.folder import FAILURES, Manifest, StudyFolder
from firth.engine.jobs import Trained, TrainingRecord
from firth.engine.planning import Results
from firth.engine.session import check_inputs
from firth.engine.study import Study
from firth.engine.study_file import custom_trainers
from firth.methods.listed import METHODS
from firth.report.blocks import Block, Chapter, Column, Fold, Heading, Table, Text, joined, labels
from firth.report.terms import explained, sources
from firth.report.writing import StudyResult, report_files, write_csv
from firth.version import __version__


def write_report(study: Study, folder: StudyFolder, manifest: Manifest, tables_only: bool = False) -> StudyResult:
    if not manifest.parts:
        raise InputError(f"The study in {folder.path} stopped before it was planned. Run it again.")
    try:
        plans: list[Results[Any]] = [Results(folder, entry, study.design) for entry in manifest.parts]
    except ValidationError:
        raise folder.damaged() from None
    for plan in plans:
        plan.survey()
    tell("Working out the tables")
    chapter = _over_corpora(study, plans)
    if len(models := kept_models(folder, manifest)):
        chapter.files["models"] = models
    faults = list(status(manifest, plans))
    opening: list[Block] = [*faults, *(Text(finding, "finding") for finding in chapter.findings)]
    if custom := custom_trainers(manifest.settings):
        chapter.conditions.append(
            f"Your own function trained {some(custom)}. Its twins share only a seed, and not their random draws as "
            "Firth's do, so a difference between two of them includes the noise of training."
        )
    if sized := dict.fromkeys(sized_epochs(manifest.settings, plans)):
        named = (f"{count} for {method}{f' on {name}' * (len(manifest.corpora) > 1)}" for method, name, count in sized)
        chapter.conditions.append(
            f"The number of epochs follows the size of the corpus, since a small one needs more: {listed(named)}."
        )
    conditions = [Text(condition, "note") for condition in dict.fromkeys(chapter.conditions)]
    if any(name.startswith(PREFIX) for name in manifest.corpora):
        opening.insert(0, Text(SYNTHETIC, "warning"))
    texts = dict.fromkeys(text for entry in manifest.parts for text in entry.warnings)
    planned: list[Block] = [Text(text, "warning") for text in texts]
    if len(planned) > 2:
        planned = [Fold(f"{len(planned)} warnings", planned)]
    found = [Text(text, "warning") for text in dict.fromkeys(chapter.warnings)]
    blocks = list(explained([*opening, *chapter.figures, *found, *planned, *conditions, *chapter.blocks]))
    paragraph = methods_paragraph(manifest, plans, chapter.methods)
    blocks += [*provenance(manifest, plans), *sources([*blocks, *paragraph]), *paragraph]

    files = {} if tables_only else report_files(study.title, blocks)
    tables = {f"{name}.csv": table for name, table in chapter.files.items()}
    check_inputs(folder, manifest.settings, [*files, *tables])
    folder.ledger().check([*files, *tables], "run firth report on the folder, which holds all the results")
    folder.keep_report_files([*files, *tables])
    ledger = folder.ledger()
    for name, table in counting(tables.items(), "Writing the tables"):
        ledger.write({name: partial(write_csv, table)})
    ledger.write({name: holding(content) for name, content in files.items()})
    tell("Writing the report", 1, 1)
    for each in found:
        warn(each.text)
    summaries = [dataclasses.replace(table, name="") for table in chapter.summaries]
    where = f"Tables: {folder.path}" if tables_only else f"Report: {folder.path / 'report.html'}"
    summary = (*summaries, *opening, *conditions, Text(where))
    warnings = dict.fromkeys([*texts, *(each.text for each in (*faults, *found))])
    return StudyResult(folder.path, tuple(chapter.findings), chapter.files, summary, tuple(warnings))


def _over_corpora(study: Study, plans: Sequence[Results[Any]]) -> Chapter:
    """One chapter for each corpus, joined."""
    chapters = {}
    for name in dict.fromkeys(plan.entry.corpus for plan in plans):
        of_corpus = [plan for plan in plans if plan.entry.corpus == name]
        chapters[name] = chapter = study.chapter(of_corpus)
        chapter.conditions[:0] = [plan.entry.selection for plan in of_corpus if plan.entry.selection]
        chapter.files = {file: table.assign(corpus=name) for file, table in chapter.files.items()}
    whole = joined(chapters, "Corpus {}")
    return dataclasses.replace(whole, files={file: table.infer_objects() for file, table in whole.files.items()})


Plans = Sequence[Results[Any]]


def status(manifest: Manifest, plans: Plans) -> Iterator[Text]:
    unfinished, planned = sum(len(list(plan.unfinished())) for plan in plans), sum(len(p.jobs) for p in manifest.parts)
    lacking = [f"{unfinished} of {planned} jobs have no result"] if unfinished else []
    if any(entry.rounds_left for entry in manifest.parts):
        lacking.append("the jobs of a later round have not begun")
    if lacking:
        yield Text(
            f"This study is unfinished: {', '.join(lacking)}, and the figures below leave them out. Run the same "
            "command again to finish it.",
            "warning",
        )
    by_cause: dict[str, list[str]] = {}
    for label, cause in manifest.failures.items():
        by_cause.setdefault(cause, []).append(f"({label})")
    for cause, failed in by_cause.items():
        yield Text(f"Failed: {some(failed, 20)}. {cause} ({FAILURES} has the details.)", "warning")
    if mixed := [f"{name} {_tally(each)}" for name, each in made_with(manifest, plans).items() if len(each) > 1]:
        yield Text(
            f"The results were not all made alike, so twins may differ by rounding: {'; '.join(mixed)}.", "warning"
        )
    if len(machines := hardware(plans)) > 1:
        yield Text(f"The models were not all trained alike, but on {some(machines, 3, '; and on ')}.", "warning")
    for message in dict.fromkeys(text for _, record in _records(plans) for text in record.warnings):
        yield Text(message, "warning")


def made_with(manifest: Manifest, plans: Plans) -> dict[str, Counter[str]]:
    """For each library and the CPU, how many results were made with which."""
    counts: dict[str, Counter[str]] = {}
    for plan in plans:
        for versions in plan.made_with.values():
            for name, value in (versions or manifest.versions).items():
                counts.setdefault(name, Counter())[value] += 1
    return counts


def _tally(counts: Counter[str]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return " and ".join(f"{value} ({counted(count, 'result')})" for value, count in counts.items())


def _records(plans: Plans) -> Iterator[tuple[str, Trained]]:
    for plan in plans:
        for job in plan.entry.jobs:
            if record := plan.get(TrainingRecord, **job.tags):
                yield job.label, record


def hardware(plans: Plans) -> list[str]:
    """Of the models that record theirs, as language models do."""
    return sorted({machine for _, record in _records(plans) if (machine := (record.model_extra or {}).get("machine"))})


def as_trained(plans: Plans) -> dict[str, dict[str, Any]]:
    """For each method, the record of one of its models. It has the values of options that were left open."""
    return {plan.method: record.model_extra or {} for plan in plans for _, record in islice(_records([plan]), 1)}


def sized_epochs(settings: Mapping[str, Any], plans: Plans) -> Iterator[tuple[str, str, int]]:
    """The method, the corpus and the epochs, where those were left to follow its size."""
    for plan in plans:
        epochs = as_trained([plan]).get(plan.method, {}).get("epochs")
        if epochs and "epochs" not in settings.get(plan.method, {}):
            yield plan.method, plan.entry.corpus, epochs


def kept_models(folder: StudyFolder, manifest: Manifest) -> pd.DataFrame:
    """Each kept model's file. A job with companions has one for each side."""
    kept = folder.kept()
    rows = [
        (f"{job.label}, side {side}" if len(job.models) > 1 else job.label, f"models/{key}.npz")
        for entry in manifest.parts
        for job in entry.jobs
        for side, key in enumerate(job.models, 1)
        if key in kept
    ]
    return pd.DataFrame(rows, columns=["model", "file"])


def provenance(manifest: Manifest, plans: Plans) -> Iterator[Block]:
    settings = dict(manifest.settings)
    settings.pop("corpora", None)
    methods = {name: settings.pop(name) for name in list(settings) if isinstance(settings[name], dict)}
    yield Heading("How this was made")
    for name, info in manifest.corpora.items():
        yield Text(
            f"Corpus {name}: {info['documents']:,} documents, {info['sentences']:,} sentences, {info['tokens']:,} "
            f"tokens, {info['words']:,} distinct words. The median sentence has {info['median_sentence_length']:g} "
            f"tokens, and the longest {info['longest_sentence_length']:,}."
        )
    if machines := hardware(plans):
        yield Text(f"The language models were trained on {some(machines, 3, '; and on ')}.")
    if methods:
        options = dict.fromkeys(option for method in methods.values() for option in method)
        rows = [[option, *(_value(method.get(option)) for method in methods.values())] for option in options]
        yield Table(
            "training", "Training options for each method.", labels("Option") + list(map(Column, methods)), rows
        )

    facts = {name: _value(value) for name, value in settings.items()}
    facts |= {name: _tally(counts) for name, counts in made_with(manifest, plans).items()}
    for name, info in manifest.corpora.items():
        facts[f"{name}: digest"] = info["digest"]
        facts[f"{name}: token rule"] = str(info.get("token_rule", 1))
        facts[f"{name}: read with"] = _value(
            {key: value for key, value in info["options"].items() if value is not None}
        )
        facts |= {f"{name}: {note}": number(count) for note, count in info["notes"].items()}
    caption = "study.toml holds these settings; firth.json also holds each input file's SHA-256."
    yield Fold("Settings, versions and inputs", [Table("", caption, labels("Name", "Value"), list(facts.items()))])

    losses = [[label, *_losses(record.losses)] for label, record in _records(plans) if record.losses]
    if losses:
        columns = [*labels("Model"), Column("Epochs"), *labels("Mean loss in each epoch")]
        yield Fold(
            "Training loss",
            [Table("", "The loss says how badly a model predicts its text. It should fall.", columns, losses)],
        )


def _losses(losses: Sequence[float | None]) -> list[str]:
    return [str(len(losses)), ", ".join(number(loss, "#.4g") for loss in losses)]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        is_relation = "pairs" in value and isinstance(value.get("name"), str)
        return value["name"] if is_relation else ", ".join(f"{key}={_value(each)}" for key, each in value.items())
    if isinstance(value, list):
        return some(list(map(_value, value)), 30) or NO_VALUE
    if value is None:
        return NO_VALUE
    return str(value).lower() if isinstance(value, bool) else str(value)


_PHRASES = {
    "dim": "{} dimensions",
    "window": "a window of {} words on each side",
    "min_count": "a minimum count of {}",
    "max_words": "the {:,} most frequent words",
    "epochs": "{} epoch(s)",
    "rate": "a learning rate of {:g}",
    "sample": "subsampling at {:g}",
    "negatives": "{} negative sample(s)",
    "noise_exponent": "a noise exponent of {:g}",
    "share_negatives": "negatives shared between neighbouring examples",
    "weighting": "{} weighting by distance",
    "add_context": "context vectors added",
    "x_max": "an x_max of {:g}",
    "weight_exponent": "a weight exponent of {:g}",
    "context_smoothing": "context smoothing of {:g}",
    "shift": "a shift of {:g}",
    "eigenvalue_exponent": "an eigenvalue exponent of {:g}",
    "layers": "{} layer(s)",
    "dropout": "a dropout of {:g}",
    "context": "a context of {} tokens",
    "batch": "steps of {:,} tokens",
    "layer_rate": "a rate of {:g} for all weights but the word embeddings",
    "checkpoint": "the starting weights of {}",
    "version": "version {}",
}


def methods_paragraph(manifest: Manifest, plans: Plans, of_study: Sequence[str]) -> list[Block]:
    versions = listed(made_with(manifest, plans).get("firth") or [__version__])
    sentences = [f"We used Firth {versions}.", *_corpora(manifest), *_training(manifest.settings, plans), *of_study]
    return [Heading("A methods paragraph, to adapt for an article"), Text(" ".join(dict.fromkeys(sentences)), "quote")]


def _corpora(manifest: Manifest) -> Iterator[str]:
    for name, info in manifest.corpora.items():
        options, subject = info["options"], f"The corpus {name}" if len(manifest.corpora) > 1 else "The corpus"
        form = "lemmas" if options.get("lemmatize") or options.get("layer") == "lemma" else "words"
        case = "with their capitals" if options.get("keep_case") else "in lower case"
        yield (
            f"{subject} has {counted(info['documents'], 'document')} and {counted(info['tokens'], 'token')}, which "
            f"were read as {form} {case}."
        )
        yield from (part.selection for part in manifest.parts if part.corpus == name and part.selection)


def _training(settings: Mapping[str, Any], plans: Plans) -> Iterator[str]:
    for name in settings.get("method") or settings.get("methods") or ():
        options = {option: value for option, value in settings.get(name, {}).items() if option in _PHRASES}
        if name not in METHODS:
            options.pop("dim", None)
        record = as_trained(plans).get(name, {})
        options |= {
            option: record[option] for option in ("epochs", "batch", "layer_rate", "checkpoint") if record.get(option)
        }
        if len(counts := {epochs for method, _, epochs in sized_epochs(settings, plans) if method == name}) > 1:
            options["epochs"] = f"{min(counts)} to {max(counts)}"
        if "checkpoint" in options:  # It reads every word, and these only choose the ones that are measured.
            del options["min_count"], options["max_words"]
        phrases = [_phrase(option, value) for option, value in options.items() if value or "exponent" in option]
        title = METHODS[name].title or name if name in METHODS else f"our own function {name}"
        yield f"We trained {title}, with {listed(phrases)}."


def _phrase(option: str, value: Any) -> str:
    return _PHRASES[option].format(value).replace("(s)", "" if value == 1 else "s")
