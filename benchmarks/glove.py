"""GloVe beside Stanford's C programs, on one core: same tokens and settings.

Training is timed apart from counting. Firth's includes ordering the cells; Stanford's leaves that to
`shuffle`, which is timed with its counting. The loss is each program's mean cost in the last epoch.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from harness import first_tokens, load, parser, show, show_machine, timed

from firth.trainers.cooccurrence import weighted_counts
from firth.trainers.glove import fit_counts
from firth.trainers.methods import Glove, Run
from firth.views.view import View

TOKENS = 8_000_000
METHOD = Glove(window=10, min_count=10, epochs=3)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--glove", type=Path, required=True, help="the folder that holds Stanford's programs")
    options = arguments.parse_args()
    show_machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus, text = first_tokens(load(options.corpus, folder), TOKENS, folder)
        view = View.whole(corpus)
        Glove(dim=2, max_words=1000, epochs=1).train(view)  # Compiles.
        run = Run(view, METHOD._vocabulary(view), 1)
        counts, counting = timed(weighted_counts, METHOD, run)
        (*_, losses), training = timed(fit_counts, METHOD, run, counts)

        def stanford(command: str, source: str, target: str) -> tuple[str, float]:
            program, *flags = command.split()
            with (folder / source).open("rb") as stdin, (folder / target).open("wb") as stdout:
                streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.PIPE}
                done, seconds = timed(
                    subprocess.run, [options.glove.resolve() / program, *flags], cwd=folder, check=True, **streams
                )
            return done.stderr.decode(), seconds

        stanford(f"vocab_count -min-count {METHOD.min_count}", text.name, "vocab")
        peer_counting = stanford(f"cooccur -vocab-file vocab -window-size {METHOD.window}", text.name, "cells")[1]
        peer_counting += stanford("shuffle -seed 1", "cells", "shuffled")[1]
        log, peer_training = stanford(
            f"glove -input-file shuffled -vocab-file vocab -vector-size {METHOD.dim} -iter {METHOD.epochs} "
            f"-x-max {METHOD.x_max} -alpha {METHOD.weight_exponent} -eta {METHOD.rate} -threads 1 -binary 1 -seed 1",
            "vocab",
            "log",
        )
        peer_loss = float(re.findall(r"cost: ([\d.]+)", log)[-1])
        show(program="firth", cells=counts.nnz, counting_seconds=counting, training_seconds=training, loss=losses[-1])
        cells = (folder / "cells").stat().st_size // 16
        show(
            program="stanford",
            cells=cells,
            counting_seconds=peer_counting,
            training_seconds=peer_training,
            loss=peer_loss,
        )
        show(
            training_times_as_fast=peer_training / training,
            with_counting=(peer_counting + peer_training) / (counting + training),
            loss_ratio=losses[-1] / peer_loss,
        )


if __name__ == "__main__":
    main()
