"""Firth beside its peers, on the same tokens, settings and cores. Prints a line of JSON for each result."""

import tempfile
from importlib import import_module
from pathlib import Path

from harness import load, parser, show_machine

BENCHMARKS = ("word2vec", "glove", "svd", "analogies", "study")


def main() -> None:
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    add("--relations", default="google", help="the analogies that measure quality")
    add("--fasttext", type=Path, help="the fasttext program; without it, gensim is the only peer")
    add("--glove", type=Path, help="the folder that holds Stanford's programs; without it, GloVe is skipped")
    add("--tokens", type=int, default=8_000_000, help="how many tokens word2vec, glove and svd take; 0 for all")
    add("--methods", nargs="+", choices=("cbow", "sgns"), default=("cbow", "sgns"), help="for word2vec")
    add("--threads", nargs="+", type=int, default=(1, 2), help="for word2vec")
    add("--ablate", default="capital-world", help="the relations that the study removes, with commas between")
    options = arguments.parse_args()
    show_machine("scipy", "gensim")
    with tempfile.TemporaryDirectory() as folder:
        whole = load(options.corpus, Path(folder))
        for name in options.only:
            import_module(name).compare(whole, Path(folder), options)


if __name__ == "__main__":
    main()
