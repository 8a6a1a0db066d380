"""CBOW's accuracy against its time on one core, over epochs and degrees of sharing negatives, beside gensim's.

Both have the same rate and all other settings. Times are as in word2vec.py. gensim skips the last number of epochs,
which Firth needs so that its curve reaches past gensim's.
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
    figure = Figure((9.5, 4), layout="constrained")
    for axes, (questions, scores) in zip(figure.subplots(1, 2), table.groupby("questions", sort=False), strict=True):
        for label, own in scores.groupby("program", sort=False):
            axes.plot(own.seconds, 100 * own.accuracy, "o-", markersize=4, label=label)
        axes.set(xscale="log", title=questions, ylabel="Accuracy in %")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(which="both", alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
    figure.supxlabel(f"Seconds on one core, for {', '.join(map(str, table.epochs.unique()))} epochs", fontsize=10)
    figure.savefig(path, dpi=110)


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--relations", default="google")
    add("--relation", default="capital-world", help="the one that is also scored alone")
    add("--tokens", type=int, default=8_000_000)
    add("--epochs", nargs="+", type=int, default=(3, 5, 8))
    add("--sharing", nargs="+", type=int, default=(1, 3, 6, 12), help="positions that share their negatives")
    add("--figure", type=Path, default=Path("sharing.png"))
    given, rows = arguments.parse_args(), []
    chosen = {"All questions": (), given.relation: given.relation}
    probes = {name: Analogies(tuple(firth.load_relations(given.relations, only))) for name, only in chosen.items()}
    show_machine("gensim")

    def record(program: str, epochs: int, vectors: firth.Vectors, seconds: float) -> None:
        for questions, probe in probes.items():
            model = {"program": program, "epochs": epochs, "seconds": seconds}
            rows.append(model | {"questions": questions, "accuracy": probe(vectors)["recall_at_1"]})
            show(**rows[-1])

    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        corpus, text = first_tokens(load(given.corpus, Path(folder)), given.tokens, Path(folder))
        firth.Cbow(dim=8, epochs=1, max_words=100).train(corpus)  # Compiles.
        for epochs in given.epochs:
            method = METHODS["cbow"].model_copy(update={"epochs": epochs})
            if epochs < max(given.epochs):
                model, seconds = with_gensim(method, text, 1)
                record("gensim", epochs, firth.Vectors.from_gensim(model.wv), seconds)
            for sharing in given.sharing:
                with mock.patch.object(firth.Cbow, "_sharing", return_value=sharing):
                    record(f"Firth, shared by {sharing}", epochs, *timed(method.train, corpus))
    table = pd.DataFrame(rows)
    draw(table, given.figure)
    peers = dict(list(table.query("program == 'gensim'").groupby("questions")))
    for (questions, program), own in table.query("program != 'gensim'").groupby(["questions", "program"]):
        peer = peers[questions]
        needed = np.exp(np.interp(peer.accuracy, own.accuracy, np.log(own.seconds), left=np.nan, right=np.nan))
        ratios = (peer.seconds / needed).round(2).tolist()
        show(questions=questions, program=program, times_as_fast_to_gensims_accuracy=ratios)


if __name__ == "__main__":
    main()
