"""The top 300 singular vectors of a PPMI matrix beside SciPy's svds solvers, on one core.

Quality is the share of top-10 neighbours that a solver has in common with ARPACK in float64.
"""

import tempfile
from pathlib import Path

import numpy as np
from harness import first_tokens, load, parser, show, show_machine, timed
from scipy.sparse.linalg import svds
from threadpoolctl import threadpool_limits

from firth.trainers.methods import Run, SvdPpmi
from firth.trainers.ppmi import decompose, ppmi_matrix
from firth.vectors.vectors import Vectors
from firth.views.view import View

TOKENS, QUERIES = 8_000_000, 3000
SOLVERS = "arpack:float64,arpack:float32,propack:float32"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--solvers", default=SOLVERS, help="the first is the reference; lobpcg may be added")
    options = arguments.parse_args()
    show_machine("scipy")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        view = View.whole(first_tokens(load(options.corpus, Path(folder)), TOKENS, Path(folder))[0])
        SvdPpmi(dim=2, max_words=1000).train(view)  # Compiles.
        method = SvdPpmi(min_count=10)
        run = Run(view, method._vocabulary(view), 1)
        matrix, seconds = timed(ppmi_matrix, method, run)
        show(words=matrix.shape[0], positive_cells=matrix.nnz, counting_seconds=seconds)

        def neighbours(left: np.ndarray) -> np.ndarray:
            queries = np.linspace(0, len(left) - 1, QUERIES).astype(int)
            return Vectors(run.vocabulary.words, left).nearest(queries, 10)[0]

        found, ours = timed(decompose, matrix, method.dim, run)
        results = {}
        for name in options.solvers.split(","):
            solver, precision = name.split(":")
            settings = {"solver": solver, "rng": 0, "return_singular_vectors": "u"}
            (left, *_), seconds = timed(svds, matrix.astype(precision), method.dim, **settings)
            results[name] = neighbours(left), seconds
        results["firth"] = neighbours(found.left), ours
        reference = next(iter(results.values()))[0]
        for name, (nearest, seconds) in results.items():
            shared = (nearest[:, :, None] == reference[:, None, :]).any(axis=2).mean()
            show(solver=name, seconds=seconds, times_firths=seconds / ours, neighbours_shared=float(shared))


if __name__ == "__main__":
    main()
