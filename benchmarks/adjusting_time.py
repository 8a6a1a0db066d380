"""How much longer whole studies take with two covariates. The corpus is a store with the columns year and country.

The label follows the year, and the second covariate deals the countries into five regions at random.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import parser, show, show_machine, watched
from planting import relabelled

import firth

WORK = {"associate": ["--pairs", "war:peace,climate:change"], "compare": []}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("space", type=Path)
    given, rng = arguments.parse_args(), np.random.default_rng(0)
    corpus = firth.Corpus(given.corpus)
    known = corpus.metadata()[["year", "country"]]
    year, countries = known.year.to_numpy(int), pd.factorize(known.country)[0]
    known["label"] = rng.normal(year.mean(), year.std(), len(year)) < year
    known["region"] = rng.choice(list("ABCDE"), countries.max() + 1)[countries]
    show_machine()
    with tempfile.TemporaryDirectory() as folder:
        store = relabelled(corpus, known, Path(folder)).path
        for study, options in WORK.items():
            command = [study, store, *options, "--by", "label", "--group", "country", "--vectors", given.space]
            plain, adjusted = (
                watched(*command, "-o", tempfile.mkdtemp(dir=folder), *more)
                for more in ([], ["--adjust", "year,region"])
            )
            show(study=study, unadjusted=plain, adjusted=adjusted, ratio=adjusted["seconds"] / plain["seconds"])


if __name__ == "__main__":
    main()
