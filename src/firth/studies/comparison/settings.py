"""A comparison's options."""

from pydantic import Field

from firth.corpus.options import JOINED_BY
from firth.engine.settings import Methods
from firth.methods.svd_ppmi.method import SvdPpmi
from firth.settings import Several
from firth.studies.slicing import BY, Columns, Sliced


class Comparison(Sliced):
    """Measure how words differ between parts of a corpus, against random regroupings of its documents."""

    command = "compare"

    by: Columns = Field(default=JOINED_BY, min_length=1, description=BY)
    words: Several[str] = Field(default=(), description="words that the report shows, beside those that changed most")
    permutations: int = Field(default=99, ge=2, le=9999, description="random regroupings of the documents")
    method: Methods = Field(default=(SvdPpmi(),), description="training method, or several")
