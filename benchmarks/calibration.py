"""Whether `compare` finds what is there and nothing else, on a real corpus with authors and years.

First the authors are labelled at random, so that no word differs. Then, in the later documents, some frequent words are
replaced by unrelated ones, and others are thinned to a half or a fifth.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import parser, show

import firth
from firth.views.slices import Slicing

REPLACED = {45: 260, 300: 410, 520: 640, 750: 880}
"""By frequency rank: the word that goes, and the one whose uses then take its spelling."""
THINNED = dict(zip(range(205, 1005, 40), [0.5, 0.2] * 10, strict=True))


def random_labellings(corpus: firth.Corpus, folder: Path, count: int, options: dict[str, object]) -> None:
    authors = corpus.column("author")[1]
    groups = np.unique(np.where(authors < 0, -1 - np.arange(len(authors)), authors), return_inverse=True)[1]
    labels = {
        f"label{seed}": (np.random.default_rng(seed).permutation(groups.max() + 1) % 2)[groups] for seed in range(count)
    }
    labelled = rewritten(corpus, corpus.tokens, corpus.metadata().assign(**labels), folder / "labelled")
    for column in labels:
        table = firth.compare(labelled, folder / "random", by=column, **options).table.dropna(subset="score")
        share, flagged = float((table.p_value < 0.05).mean()), int((table.q_value < 0.05).sum())
        show(labelling=column, words=len(table), share_with_p_under_5_percent=share, with_q_under_5_percent=flagged)


def planted_changes(corpus: firth.Corpus, folder: Path, split: str, options: dict[str, object]) -> None:
    slices = Slicing(by="year", split=(split,)).cut(corpus).of_document
    late = np.repeat(slices == 1, np.diff(corpus.offsets[corpus.document_offsets]))
    tokens, chance = corpus.tokens.astype(np.int64), np.random.default_rng(0).random(len(late))
    for word, other in REPLACED.items():
        tokens[late & (corpus.tokens == word)], tokens[late & (corpus.tokens == other)] = -1, word
    for word, kept in THINNED.items():
        tokens[late & (corpus.tokens == word) & (chance > kept)] = -1
    planted = rewritten(corpus, tokens, corpus.metadata(), folder / "planted")
    table = firth.compare(planted, folder / "found", by="year", split=split, **options).table
    replaced, thinned = (table[table.word.isin(corpus.words(list(ids)))] for ids in (REPLACED, THINNED))
    show(replaced=list(replaced.word), ranks=(replaced.index + 1).tolist(), q_values=replaced.q_value.round(4).tolist())
    show(thinned_and_compared=len(thinned), flagged=list(thinned.word[thinned.q_value < 0.05]))
    show(all_flagged=list(table.word[table.q_value < 0.05]))


def rewritten(corpus: firth.Corpus, tokens: np.ndarray, metadata: pd.DataFrame, folder: Path) -> firth.Corpus:
    """The corpus with these tokens in the place of its own; -1 leaves one out."""
    (folder / "text").mkdir(parents=True)
    words, names = np.array([*corpus.words(), ""], object), [f"{n:06}.txt" for n in range(corpus.document_count)]
    for name, first, last in zip(names, corpus.document_offsets, corpus.document_offsets[1:], strict=False):
        lines = (" ".join(words[tokens[corpus.offsets[n] : corpus.offsets[n + 1]]]) for n in range(first, last))
        (folder / "text" / name).write_text("\n".join(lines), encoding="utf-8")
    metadata.drop(columns="id", errors="ignore").assign(file=names).to_csv(folder / "metadata.csv", index=False)
    return firth.ingest(
        folder / "text", folder / "store", format="tokens", metadata=folder / "metadata.csv", text=False
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", default="1885")
    arguments.add_argument("--labellings", type=int, default=10)
    arguments.add_argument("--permutations", type=int, default=99)
    given = arguments.parse_args()
    options = {"group": "author", "min_count": 50, "permutations": given.permutations, "report": False}
    with tempfile.TemporaryDirectory() as folder:
        planted_changes(firth.Corpus(given.corpus), Path(folder), given.split, options)
        random_labellings(firth.Corpus(given.corpus), Path(folder), given.labellings, options)


if __name__ == "__main__":
    main()
