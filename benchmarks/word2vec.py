"""CBOW and skip-gram beside gensim's corpus_file mode: same tokens, settings and threads.

gensim's time leaves out building its vocabulary. Firth's includes everything after ingest but compiling.
"""

import tempfile
from pathlib import Path

from gensim.models import Word2Vec
from harness import first_tokens, load, parser, show, show_machine, timed
from threadpoolctl import threadpool_limits

from firth.measures.analogy import overall
from firth.relations.loading import load_relations
from firth.trainers.methods import METHODS
from firth.vectors.vectors import Vectors

CASES = {"cbow": (None, 5), "sgns": (8_000_000, 3)}
"""Tokens and epochs."""
DIM, WINDOW, MIN_COUNT = 300, 10, 10


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--relations", default="google")
    arguments.add_argument("--threads", type=int, default=1)
    arguments.add_argument("--methods", default="cbow,sgns")
    options = arguments.parse_args()
    relations = load_relations(options.relations)
    show_machine("gensim")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        whole = load(options.corpus, Path(folder))
        for name in options.methods.split(","):
            tokens, epochs = CASES[name]
            corpus, text = first_tokens(whole, tokens, Path(folder))
            METHODS[name](dim=8, epochs=1, max_words=100).train(corpus)  # Compiles.
            method = METHODS[name](dim=DIM, window=WINDOW, min_count=MIN_COUNT, epochs=epochs)
            vectors, seconds = timed(method.train, corpus, threads=options.threads)
            ours = overall(vectors, relations)

            peer = Word2Vec(
                vector_size=DIM, window=WINDOW, min_count=MIN_COUNT, sg=name == "sgns", workers=options.threads
            )
            peer.build_vocab(corpus_file=str(text))
            _, peer_seconds = timed(
                peer.train, corpus_file=str(text), total_words=peer.corpus_total_words, epochs=epochs
            )
            theirs = overall(Vectors(peer.wv.index_to_key, peer.wv.vectors), relations)
            show(
                method=name,
                tokens=len(corpus.tokens),
                epochs=epochs,
                threads=options.threads,
                firth_seconds=seconds,
                gensim_seconds=peer_seconds,
                times_as_fast=peer_seconds / seconds,
                firth_accuracy=ours["recall_at_1"],
                gensim_accuracy=theirs["recall_at_1"],
                answered=[ours["answered"], theirs["answered"]],
            )


if __name__ == "__main__":
    main()
