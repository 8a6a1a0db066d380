"""An attribution study's options."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from firth.engine.settings import Methods
from firth.methods.listed import METHODS
from firth.methods.svd_ppmi.method import SvdPpmi
from firth.options import Choices
from firth.settings import Several
from firth.studies.attribution.design import DOCUMENTS
from firth.studies.probing import Probing
from firth.studies.relations import RelationSources

_ATTRIBUTING = [name for name, method in METHODS.items() if method._has_influence()]


class Attribution(Probing):
    """Predict how each document moves a result, and check the prediction by retraining."""

    command = "attribute"

    relations: RelationSources = Field(
        default=(), description="measure the margin of these analogy relations: builtin, google, or files or folders"
    )
    only: Several[str] = Field(default=(), description="only these relations")
    unit: str = Field(
        default=DOCUMENTS, description="what is removed: documents, sentences, or the values of this metadata column"
    )
    by: str | None = Field(default=None, description="also sum the effects by the values of this metadata column")
    method: Annotated[Methods, Choices(_ATTRIBUTING)] = Field(
        default=(SvdPpmi(),), description="training method, or several"
    )
    seeds: int = Field(
        default=3, ge=1, le=1000, description="average over the seeds 1 to this, if the method has seed noise"
    )
    check: bool = Field(default=True, description="retrain without the top, the bottom and random units")
    sizes: Several[Annotated[int, Field(ge=1)]] = Field(
        default=(), description="units in the sets that are checked (default: 3,10,30, or fewer of few units)"
    )
    random_sets: int = Field(default=5, ge=2, le=100, description="random sets that are checked at each size")

    @classmethod
    def ruled_out(cls, given: Mapping[str, Any]) -> dict[str, str]:
        reasons = {} if given.get("relations") else {"only": "it chooses among --relations"}
        if given.get("check") is False:
            reasons |= dict.fromkeys(["sizes", "random_sets"], "the check is turned off")
        return reasons
