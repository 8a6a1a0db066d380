"""CBOW and skip-gram beside gensim's corpus_file mode and fastText without subwords.

The peers' times leave out building the vocabulary and saving. Firth's includes everything after ingest but compiling.
"""

import subprocess
import time
from argparse import Namespace
from pathlib import Path

from gensim.models import Word2Vec as GensimModel
from harness import first_tokens, on_cores, show, timed

import firth
from firth.methods.word2vec.method import Word2Vec
from firth.probes.analogy import Analogies

METHODS = {
    "cbow": firth.Cbow(window=10, min_count=10, epochs=5),
    "sgns": firth.Sgns(window=10, min_count=10, epochs=3),
}


def with_gensim(method: Word2Vec, text: Path, threads: int) -> tuple[GensimModel, float]:
    model = GensimModel(
        sg=method.name == "sgns",
        vector_size=method.dim,
        window=method.window,
        min_count=method.min_count,
        negative=method.negatives,
        sample=method.sample,
        alpha=method.rate,
        workers=threads,
    )
    model.build_vocab(corpus_file=str(text))
    _, seconds = timed(model.train, corpus_file=str(text), total_words=model.corpus_total_words, epochs=method.epochs)
    return model, seconds


def with_fasttext(method: Word2Vec, text: Path, threads: int, program: Path) -> tuple[firth.Vectors, float]:
    """Timed from the line that ends its reading of the vocabulary to the one that ends its training."""
    flags = (
        f"-maxn 0 -dim {method.dim} -ws {method.window} -minCount {method.min_count} -neg {method.negatives} "
        f"-t {method.sample} -lr {method.rate} -epoch {method.epochs} -thread {threads} -verbose 1"
    )
    output, kind = text.with_name("fasttext"), "skipgram" if method.name == "sgns" else "cbow"
    command = [program.resolve(), kind, "-input", text, "-output", output, *flags.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        heard = {line.partition(":")[0]: time.perf_counter() for line in process.stderr or ()}
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return firth.load_vectors(output.with_suffix(".vec")), heard["Progress"] - heard["Number of labels"]


def compare(whole: firth.Corpus, folder: Path, options: Namespace) -> None:
    relations = firth.load_relations(options.relations)
    corpus, text = first_tokens(whole, options.tokens, folder)
    for method in map(METHODS.__getitem__, options.methods):
        type(method)(dim=8, epochs=1, max_words=100).train(corpus)  # Compiles.
        for threads in options.threads:
            with on_cores(threads):
                results = {"firth": timed(method.train, corpus, threads=threads)}
                model, seconds = with_gensim(method, text, threads)
                results["gensim"] = firth.Vectors.from_gensim(model.wv), seconds
                if options.fasttext:
                    results["fasttext"] = with_fasttext(method, text, threads, options.fasttext)
            for program, (vectors, seconds) in results.items():
                scores = Analogies(tuple(relations))(vectors)
                show(
                    work=method.name,
                    tokens=len(corpus.tokens),
                    threads=threads,
                    program=program,
                    seconds=seconds,
                    times_firths=seconds / results["firth"][1],
                    accuracy=scores["recall_at_1"],
                    answered=scores["answered"],
                )
