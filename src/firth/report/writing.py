"""From a study folder's results to its report, tables and figures."""

import base64
import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import markupsafe
import pandas as pd

from firth.errors import InputError
from firth.files import written
from firth.report import ablation, comparison, reliability
from firth.report.blocks import Block, Chapter, Figure, Fold, Heading, Table, Text, walk
from firth.report.escaping import column_groups, latex_table, printable, write_csv
from firth.report.figures import render
from firth.report.provenance import kept_models, provenance, status
from firth.studies.demo import CORPUS_NAME, SYNTHETIC, YEARS_NAME
from firth.studies.folder import Part, StudyFolder

_STUDIES: dict[str, tuple[str, Callable[[Sequence[Part]], Chapter]]] = {
    "ablate": ("Which text taught the model these relations?", ablation.chapter),
    "reliability": ("Would another run give the same neighbours?", reliability.chapter),
    "compare": ("Did these words change, or is it noise?", comparison.chapter),
}


@dataclasses.dataclass(frozen=True, repr=False)
class StudyResult:
    """A study's outcome. In a notebook it shows as its findings and summary tables."""

    path: Path
    findings: tuple[str, ...]
    tables: dict[str, pd.DataFrame]
    """The folder's CSV files by name, without their suffix."""
    _summary: tuple[Block, ...]
    """What the terminal and a notebook show."""

    @property
    def table(self) -> pd.DataFrame:
        """The contents of results.csv."""
        return self.tables["results"]

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def __repr__(self) -> str:
        return "\n".join(printable(block.text) for block in self._summary if isinstance(block, Text))

    def _repr_html_(self) -> str:
        show = _template().make_module({"blocks": [], "title": ""}).__dict__["show"]
        return "".join(show(block) for block in self._summary)


def write_report(folder: StudyFolder) -> StudyResult:
    manifest = folder.manifest()
    if "parts" not in manifest:
        raise InputError(f"The study in {folder.path} stopped before it was planned. Run it again.")
    title, write_chapter = _STUDIES[manifest["study"]]
    parts = [Part(folder, planned) for planned in manifest["parts"]]
    chapter = _over_corpora(write_chapter, parts)
    if len(models := kept_models(folder, parts)):
        chapter.files["models"] = models
    opening: list[Block] = [
        *([Text(SYNTHETIC, "warning")] if _is_demo(manifest) else []),
        *status(parts, manifest["failures"]),
        *(Text(finding, "finding") for finding in chapter.findings),
        *(Text(condition, "note") for condition in dict.fromkeys(chapter.conditions)),
    ]
    warnings = [Text(text, "warning") for text in dict.fromkeys(text for part in parts for text in part.warnings)]
    cautions: Sequence[Block] = warnings if len(warnings) < 3 else [Fold(f"{len(warnings)} warnings", warnings)]
    blocks = _named([*opening, *cautions, *chapter.blocks, *provenance(manifest, parts)], Counter())

    files: dict[str, bytes] = {}
    images = {}
    for block in walk(blocks):
        if isinstance(block, Figure):
            svg, files[f"figures/{block.name}.pdf"] = render(block)
            images[block.name] = base64.b64encode(svg).decode()
        elif isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.tex"] = latex_table(block).encode()
    files["report.html"] = _template().render(title=title, blocks=blocks, images=images).encode()
    folder.keep_report_files([*files, *(f"{name}.csv" for name in chapter.files)])
    for name, table in chapter.files.items():
        write_csv(table, folder.path / f"{name}.csv")
    for name, content in files.items():
        with written(folder.path / name) as partial:
            partial.write_bytes(content)
    summaries = [dataclasses.replace(table, name="") for table in chapter.summaries]
    return StudyResult(
        folder.path,
        tuple(chapter.findings),
        chapter.files,
        (*summaries, *opening, Text(f"Report: {folder.path / 'report.html'}")),
    )


def _is_demo(manifest: dict[str, Any]) -> bool:
    return list(manifest["corpora"]) in ([CORPUS_NAME], [YEARS_NAME])


def _over_corpora(write_chapter: Callable[[Sequence[Part]], Chapter], parts: list[Part]) -> Chapter:
    """One chapter for each corpus, joined."""
    names = list(dict.fromkeys(part.corpus for part in parts))
    chapters = {name: write_chapter([part for part in parts if part.corpus == name]) for name in names}
    whole = Chapter()
    for name, chapter in chapters.items():
        prefix = f"{name}: " if len(names) > 1 else ""
        whole.findings += [prefix + finding for finding in chapter.findings]
        whole.conditions += [prefix + condition for condition in chapter.conditions]
        whole.blocks += [Heading(f"Corpus {name}", 1), *chapter.blocks] if prefix else chapter.blocks
        whole.summaries += [dataclasses.replace(table, caption=prefix + table.caption) for table in chapter.summaries]
    for file in dict.fromkeys(file for chapter in chapters.values() for file in chapter.files):
        tables = [
            chapter.files[file].assign(corpus=name) for name, chapter in chapters.items() if file in chapter.files
        ]
        whole.files[file] = pd.concat(tables, ignore_index=True).infer_objects()  # An empty part has no types.
    return whole


def _named(blocks: Sequence[Block], taken: Counter[str]) -> list[Block]:
    """The same blocks, with names that are safe and distinct as file names."""
    named: list[Block] = []
    for block in blocks:
        if isinstance(block, Fold):
            block = Fold(block.summary, _named(block.blocks, taken))
        elif isinstance(block, Table | Figure) and block.name:
            name = re.sub(r"[\W_]+", "-", block.name.lower().replace("+", "-plus"))[:60].strip("-")
            taken[key := type(block).__name__ + name] += 1
            block = dataclasses.replace(block, name=name if taken[key] == 1 else f"{name}_{taken[key]}")
        named.append(block)
    return named


def _template() -> jinja2.Template:
    def finalize(value: Any) -> Any:
        return value if isinstance(value, markupsafe.Markup) else printable(value)

    loader = jinja2.PackageLoader("firth.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, finalize=finalize)
    for kind in (Heading, Text, Figure, Table):
        environment.tests[kind.__name__] = _is(kind)
    return environment.get_template("report.html", globals={"column_groups": column_groups})


def _is(kind: type) -> Callable[[object], bool]:
    return lambda block: isinstance(block, kind)
