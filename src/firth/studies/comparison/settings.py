"""A comparison's options."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from firth.corpus.options import JOINED_BY
from firth.engine.settings import Methods, StudySettings
from firth.errors import SettingsError
from firth.methods.svd_ppmi.method import SvdPpmi
from firth.settings import Several, as_list
from firth.tables.rows import cell_text


def _texts(given: Any) -> list[str]:
    listed = as_list(given)
    return [cell_text(value) for value in (listed if isinstance(listed, list) else [listed])]


Values = Annotated[tuple[str, ...], BeforeValidator(_texts)]
"""Metadata values. Numbers and dates stand for their text."""


class Comparison(StudySettings):
    """Measure how words differ between parts of a corpus, against random regroupings of its documents."""

    command = "compare"

    by: str = Field(default=JOINED_BY, description="the metadata column that makes the slices, or corpus for several")
    split: Values = Field(default=(), description="cut numbers or dates here; a cut's own value is in the later slice")
    slices: Values = Field(default=(), description="compare only these values of the column, in this order")
    group: str | None = Field(default=None, description="documents that share this column's value move together")
    words: Several[str] = Field(default=(), description="words that the report shows, beside those that changed most")
    permutations: int = Field(default=99, ge=2, le=9999, description="random regroupings of the documents")
    method: Methods = Field(default=(SvdPpmi(),), description="training method, or several")

    @model_validator(mode="after")
    def _options_that_go_together(self) -> "Comparison":
        if self.split and self.slices:
            raise SettingsError("split makes the slices, and slices names them. Give one or the other.")
        return self
