"""CBOW's accuracy against its time on one core, over epochs and degrees of sharing negatives, beside gensim's.

Both have the same rate and all other settings. Times are as in word2vec.py.
"""

import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from harness import first_tokens, load, on_cores, parser, show, show_machine, timed
from matplotlib.figure import Figure
from word2vec import METHODS, with_gensim

import firth
from firth.probes.analogy import Analogies


def draw(table: pd.DataFrame, path: Path) -> None:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for label, own in table.groupby("program", sort=False):
        axes.plot(own.seconds, 100 * own.accuracy, "o-", markersize=4, label=label)
    epochs = ", ".join(map(str, table.epochs.unique()))
    axes.set(xscale="log", xlabel=f"Seconds on one core, for {epochs} epochs", ylabel="Accuracy in %")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(which="both", alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--relations", default="google")
    add("--tokens", type=int, default=8_000_000)
    add("--epochs", nargs="+", type=int, default=(3, 5, 8))
    add("--sharing", nargs="+", type=int, default=(1, 3, 6, 12), help="positions that share their negatives")
    add("--figure", type=Path, default=Path("sharing.png"))
    given, rows = arguments.parse_args(), []
    probe = Analogies(tuple(firth.load_relations(given.relations)))
    show_machine("gensim")

    def record(program: str, epochs: int, vectors: firth.Vectors, seconds: float) -> None:
        rows.append(
            {"program": program, "epochs": epochs, "seconds": seconds, "accuracy": probe(vectors)["recall_at_1"]}
        )
        show(**rows[-1])

    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        corpus, text = first_tokens(load(given.corpus, Path(folder)), given.tokens, Path(folder))
        firth.Cbow(dim=8, epochs=1, max_words=100).train(corpus)  # Compiles.
        for epochs in given.epochs:
            method = METHODS["cbow"].model_copy(update={"epochs": epochs})
            model, seconds = with_gensim(method, text, 1)
            record("gensim", epochs, firth.Vectors.from_gensim(model.wv), seconds)
            for sharing in given.sharing:
                with mock.patch.object(firth.Cbow, "_sharing", return_value=sharing):
                    record(f"Firth, shared by {sharing}", epochs, *timed(method.train, corpus))
    table = pd.DataFrame(rows)
    draw(table, given.figure)
    peer = table.query("program == 'gensim'")
    for program, own in table.query("program != 'gensim'").groupby("program", sort=False):
        needed = np.exp(np.interp(peer.accuracy, own.accuracy, np.log(own.seconds), left=np.nan, right=np.nan))
        show(program=program, times_as_fast_to_gensims_accuracy=(peer.seconds / needed).round(2).tolist())


if __name__ == "__main__":
    main()
