"""Results go to standard output; progress, warnings and errors to standard error."""

import io
import json
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import rich.box
import rich.progress
import rich.table
from rich.console import Console

from firth.report.blocks import Table, Text
from firth.report.escaping import printable

if TYPE_CHECKING:
    import pandas as pd

_LOG_SECONDS = 30


class Terminal:
    def __init__(self, as_json: bool = False) -> None:
        self.as_json = as_json
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        plain: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
        self._out = Console(width=None if sys.stdout.isatty() else 1000, **plain)
        self._err = Console(stderr=True, **plain)
        self._bars = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeRemainingColumn(),
            "left",
            console=self._err,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=600,
            disable=not self._err.is_terminal,
        )
        self._task: tuple[str, rich.progress.TaskID] | None = None
        self._updated = self._logged = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_progress()

    def progress(self, task: str, done: float, total: float) -> None:
        """A bar on a terminal; in a log, a line every half minute."""
        now = time.monotonic()
        if self._task is None or self._task[0] != task:
            self._end_progress()
            self._task, self._logged = (task, self._bars.add_task(printable(task), total=total)), now
            self._bars.start()
        if now - self._updated > 0.5:
            self._updated = now
            self._bars.update(self._task[1], completed=done, total=total)
        if not self._err.is_terminal and now - self._logged > _LOG_SECONDS:
            self._logged, left = now, self._bars.tasks[0].time_remaining
            self.remark(f"{task}: {done / total:.0%}" + (f", about {left / 60:.1f} min left" if left else ""))

    def _end_progress(self) -> None:
        if self._task is not None:
            self._bars.remove_task(self._task[1])
            if self._err.is_terminal:
                self._bars.stop()
            self._task = None

    def remark(self, text: str, style: str | None = None) -> None:
        self._err.print(printable(text), style=style, soft_wrap=True)

    def say(self, text: str = "", style: str | None = None) -> None:
        self._end_progress()
        self._out.print(printable(text), style=style, soft_wrap=True)

    def json(self, value: object) -> None:
        self._end_progress()
        print(json.dumps(value, allow_nan=False))

    def json_rows(self, table: "pd.DataFrame") -> None:
        """An object for each row, with null for NaN."""
        self.json(json.loads(table.to_json(orient="records", double_precision=15)))

    def show(self, blocks: Iterable[object]) -> None:
        for block in blocks:
            if isinstance(block, Table):
                self.table(block)
            elif isinstance(block, Text):
                self.say(block.text, {"warning": "yellow", "note": "dim"}.get(block.style))

    def table(self, table: Table) -> None:
        self.say(table.caption, "bold")
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in table.columns:
            label = printable(f"{column.group} {column.label}".strip())
            grid.add_column(label, justify="right" if column.numeric else "left", overflow="fold")
        for index, row in enumerate(table.rows):
            grid.add_row(*map(printable, row), style="bold" if index in table.totals else None)
        self._out.print(grid)
        self.say()
