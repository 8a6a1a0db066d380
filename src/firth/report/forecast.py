"""What a dry run prints."""

from pathlib import Path

from firth.report.blocks import Block, Column, Table, Text, counted, labels, number
from firth.report.writing import StudyResult
from firth.studies.forecast import Forecast
from firth.trainers.costs import gigabytes


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def describe(forecast: Forecast, output: Path) -> StudyResult:
    models = forecast.models
    needed, work = int(models.to_train.sum()), models.seconds.sum()
    workers = max(1, min(forecast.workers, needed))
    rows = [
        [
            row.model,
            *map(number, (row.tokens, row.sentences_removed, row.sentences_added)),
            duration(row.seconds) if row.to_train else "done",
        ]
        for row in models.itertuples()
    ]
    columns = [*labels("Model"), *map(Column, ("Tokens", "Sentences removed", "Sentences added", "Time"))]
    findings = [f"Dry run: {needed:,} of {counted(len(models), 'model')} would be trained. Nothing was written."]
    if needed:
        findings += [
            f"Time: about {duration(work / workers)} with {counted(workers, 'job')} at once ({duration(work)} on one "
            "core), scaled up from a few seconds on this machine.",
            f"Memory: up to {gigabytes(forecast.job_memory)} a job, {gigabytes(workers * forecast.job_memory)} in all.",
            f"Disk: about {gigabytes(forecast.disk)} in {output}.",
        ]
    summary: tuple[Block, ...] = (Table("", "Models", columns, rows), *(Text(text, "finding") for text in findings))
    return StudyResult(output, tuple(findings), {"results": models}, summary)
