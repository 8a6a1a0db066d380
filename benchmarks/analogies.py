"""Answering analogies beside gensim's evaluator, on one core and the same vectors.

Each starts from a plain matrix and a file of questions. gensim finds the best answer, and Firth the right one's rank.
"""

from argparse import Namespace
from pathlib import Path

from harness import on_cores, show, timed, write_questions

import firth


def compare(whole: firth.Corpus, folder: Path, options: Namespace) -> None:
    questions = write_questions(firth.load_relations(options.relations), folder / "questions.txt")
    vectors = firth.Cbow(window=10, min_count=10, epochs=1).train(whole)
    firth.analogies(firth.Vectors(vectors.words, vectors.matrix), questions)  # Compiles.
    keyed_vectors = vectors.to_gensim()
    with on_cores(1):
        table, ours = timed(firth.analogies, vectors, questions)
        (_, (*_, total)), theirs = timed(keyed_vectors.evaluate_word_analogies, questions, len(vectors))
    results = {
        "firth": (ours, int(table.answered.sum()), round((table.answered * table.recall_at_1).sum())),
        "gensim": (theirs, len(total["correct"]) + len(total["incorrect"]), len(total["correct"])),
    }
    for program, (seconds, answered, right) in results.items():
        timing = {"seconds": seconds, "times_firths": seconds / ours}
        show(work="analogies", words=len(vectors), program=program, **timing, answered=answered, right=right)
