"""Another corpus that might have been collected: documents or sentences drawn with replacement."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.draws import Key, draw, key_of
from firth.jit import kernel
from firth.views.recipes import Facts, Recipe
from firth.views.view import View


class Bootstrap(Recipe):
    """As many draws as the corpus has units. The vocabulary stays the whole corpus's."""

    unit: Literal["documents", "sentences"]
    seed: int

    def expand(self, corpus: Corpus) -> tuple[View, Facts]:
        by_document = self.unit == "documents"
        times = np.zeros(corpus.document_count if by_document else corpus.sentence_count, np.uint8)
        _resample(key_of(self.seed, "bootstrap", self.unit), times)
        repeats = np.repeat(times, np.diff(corpus.document_offsets)) if by_document else times
        return View(corpus, repeats, View.whole(corpus)), {}


@kernel
def _resample(key: Key, times: NDArray[np.uint8]) -> None:
    for i in range(len(times)):
        times[draw(key, i) % Key(len(times))] += 1
