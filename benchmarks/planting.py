"""Real text with a known answer: other labels on its documents, or other words in some places."""

import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import firth


def with_tokens(corpus: firth.Corpus, tokens: np.ndarray) -> firth.Corpus:
    """In memory only."""
    changed = copy.copy(corpus)
    changed.tokens, changed.counts = tokens, np.bincount(tokens, minlength=len(corpus.counts))
    return changed


def relabelled(corpus: firth.Corpus, metadata: pd.DataFrame, folder: Path) -> firth.Corpus:
    """A store of the documents in the table's index, with its columns as their metadata."""
    (folder / "text").mkdir(parents=True)
    lines, names = pa.chunked_array(corpus.token_lines()), [f"{number:07}.txt" for number in metadata.index]
    for name, number in zip(names, metadata.index, strict=True):
        first, last = corpus.document_offsets[number : number + 2]
        (folder / "text" / name).write_text("\n".join(lines[first:last].to_pylist()), encoding="utf-8")
    metadata.drop(columns="id", errors="ignore").assign(file=names).to_csv(folder / "metadata.csv", index=False)
    options = {"format": "tokens", "metadata": folder / "metadata.csv", "text": False}
    return firth.ingest(folder / "text", folder / "store", **options)


def samples(corpus: firth.Corpus, sizes: list[float], rng: np.random.Generator) -> np.ndarray:
    """Each document's sample, or -1, for random samples of about these many tokens that share no document."""
    order = rng.permutation(corpus.document_count)
    tokens = np.diff(corpus.offsets[corpus.document_offsets])[order]
    drawn = np.empty(len(order), np.int64)
    drawn[order] = np.searchsorted(np.cumsum(sizes), np.cumsum(tokens) - tokens, "right")
    return np.where(drawn < len(sizes), drawn, -1)
