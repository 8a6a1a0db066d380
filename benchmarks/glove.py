"""GloVe beside Stanford's C programs, on one core, counting included.

Stanford's time is that of `cooccur`, `shuffle` and `glove`, without `vocab_count`. Firth's includes everything after
ingest but compiling. The loss is each program's mean cost in the last epoch.
"""

import re
import subprocess
from argparse import Namespace
from pathlib import Path

from harness import first_tokens, on_cores, show, timed

import firth

METHOD = firth.Glove(window=10, min_count=10, epochs=3)


def with_stanford(text: Path, programs: Path) -> tuple[float, float]:
    """The loss and the seconds."""
    folder = text.parent

    def call(command: str, source: str, target: str) -> tuple[str, float]:
        program, *flags = command.split()
        with (folder / source).open("rb") as stdin, (folder / target).open("wb") as stdout:
            streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.PIPE}
            done, seconds = timed(subprocess.run, [programs / program, *flags], cwd=folder, check=True, **streams)
        return done.stderr.decode(), seconds

    call(f"vocab_count -min-count {METHOD.min_count}", text.name, "vocab")
    _, counting = call(f"cooccur -vocab-file vocab -window-size {METHOD.window}", text.name, "cells")
    _, shuffling = call("shuffle -seed 1", "cells", "shuffled")
    log, training = call(
        f"glove -input-file shuffled -vocab-file vocab -vector-size {METHOD.dim} -iter {METHOD.epochs} "
        f"-x-max {METHOD.x_max} -alpha {METHOD.weight_exponent} -eta {METHOD.rate} -threads 1 -binary 1 -seed 1",
        "vocab",
        "log",
    )
    return float(re.findall(r"cost: ([\d.]+)", log)[-1]), counting + shuffling + training


def compare(whole: firth.Corpus, folder: Path, options: Namespace) -> None:
    if not options.glove:
        show(work="glove", skipped="Give Stanford's programs with --glove.")
        return
    corpus, text = first_tokens(whole, options.tokens, folder)
    firth.Glove(dim=2, max_words=1000, epochs=1).train(corpus)  # Compiles.
    with on_cores(1):
        vectors, ours = timed(METHOD.train, corpus)
        results = {"firth": (vectors.training["losses"][-1], ours)}
        results["stanford"] = with_stanford(text, options.glove.resolve())
    for program, (loss, seconds) in results.items():
        loss_ratio = loss / results["firth"][0]
        show(work="glove", program=program, seconds=seconds, times_firths=seconds / ours, loss_to_firths=loss_ratio)
