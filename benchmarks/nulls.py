"""What `associate` and `compare` find by default where there is nothing to find, in text with real periods and authors.

The corpus is a store with a column year, and the space is its SVD_PPMI with --eigenvalue-exponent 0.5. No study is
given --group, and the authors' column is replaced by ids from 1001 on, beside a column of random values.
"""

import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import parser, show, timed
from planting import relabelled, with_tokens

import firth
from firth.probes.association import Lean
from firth.views.copies import copies
from firth.views.view import groups_of

PROBES, LEAST_USES, COMPARED, PLANTED = 100, 100, 2000, 20


@dataclass(frozen=True)
class Trial:
    corpus: firth.Corpus
    """With the columns year, code, noise, and label0 and so on."""
    space: Path
    folder: Path
    rng: np.random.Generator

    def words(self, count: int, times: int = 1) -> list[str]:
        """At random among those with so many times `LEAST_USES` uses, and twenty in a million tokens."""
        least = times * max(LEAST_USES, 2e-5 * len(self.corpus.tokens))
        return self.corpus.words(self.rng.permutation(np.flatnonzero(self.corpus.counts >= least))[:count])

    def pairs(self, count: int) -> list[list[str]]:
        return np.reshape(self.words(2 * count), (-1, 2)).tolist()

    def associate(self, corpus: firth.Corpus | None = None, **options: object) -> pd.DataFrame:
        """Its differences, and then its trends."""
        result = firth.associate(corpus or self.corpus, self.folder / "a", vectors=self.space, report=False, **options)
        return pd.concat([result.tables["contrasts"], result.tables["trends"]])

    def compare(self, corpus: firth.Corpus | None = None, **options: object) -> pd.DataFrame:
        corpus = corpus or self.corpus
        options |= {"vectors": self.space, "permutations": 199, "min_count": max(20, int(corpus.counts[COMPARED]) // 2)}
        return firth.compare(corpus, self.folder / "c", report=False, **options).table


def random_probes(trial: Trial, split: str, axis: str, sets: int) -> None:
    """Each set is 100 probes, with a median for each two periods. A list is a random word and its seven neighbours.

    Where the median of all sets is taken off too, only the luck of drawing 100 probes is left.
    """
    space = firth.load_vectors(trial.space)

    def themed() -> dict[str, object]:
        lists = {f"{word} etc": [word, *dict(space.neighbors(word, 7))] for word in trial.words(PROBES)}
        return {"probes": [Lean(*axis.split(":"), own) for own in lists.values()]}

    kinds = {
        "pairs": lambda: {"pairs": trial.pairs(PROBES)},
        "axis": lambda: {"axis": axis, "words": trial.words(PROBES)},
        "lists": themed,
    }
    for kind, probes in kinds.items():
        found = []
        for number in range(2 if kind == "lists" else sets):
            found.append(trial.associate(by="year", split=split, **probes()).assign(set=number))
        tests = pd.concat(found, ignore_index=True)
        headlined = tests.groupby(["set", "probe"]).finding.any().groupby("set").mean()
        of_all = tests.groupby(["first", "second"]).difference.transform("median")
        sets_of = tests.assign(luck=tests.difference - of_all).groupby(["set", "first", "second"])
        medians, luck = sets_of.difference.median().abs(), sets_of.luck.median().abs()
        show(
            random=kind,
            sets=len(found),
            largest_median_of_all=of_all.abs().max(),
            medians_of_a_set_within_3_hundredths=(medians <= 0.03).mean(),
            the_same_by_luck_alone=(luck <= 0.03).mean(),
            standard_deviation=tests.difference.std(),
            largest_median_of_a_set=medians.max(),
            p_under_5_percent=(tests.p_value.dropna() < 0.05).mean(),
            headlined=headlined.mean(),
            most_headlined_in_a_set=headlined.max(),
        )


def random_labels(trial: Trial, labellings: int) -> None:
    """Dealt to the authors. `compare` takes a third as many."""
    pairs = trial.pairs(PROBES)
    for group in (None, "none"):
        for study, count in (("associate", labellings), ("compare", labellings // 3)):
            options = {"group": group} | ({"pairs": pairs} if study == "associate" else {})
            found = [getattr(trial, study)(by=f"label{n}", **options).dropna(subset="p_value") for n in range(count)]
            rates = [(own.p_value < 0.05).mean() for own in found]
            show(
                labels_by_author=study,
                group=group or "chosen",
                labellings=count,
                p_under_5_percent=float(np.mean(rates)),
                highest=max(rates),
                studies_with_a_finding=sum(bool(own.finding.any()) for own in found),
            )


def reprints(trial: Trial) -> None:
    """Sixty documents are labelled at random, and three on one side are copied ten times with one word added."""
    corpus, chosen = trial.corpus, trial.rng.permutation(trial.corpus.document_count)[:60]
    texts = [
        "\n".join(" ".join(corpus.sentence(own)) for own in range(*corpus.document_offsets[number : number + 2])[:500])
        for number in chosen
    ]
    rows = [{"text": text, "side": number % 2} for number, text in enumerate(texts)]
    rows += [{"text": f"{text} {word}", "side": 0} for text in texts[:6:2] for word in trial.words(10)]
    store = firth.ingest(pd.DataFrame(rows), trial.folder / "reprints", lines="sentences")
    for keep in (False, True):
        table = trial.compare(store, by="side", keep_copies=keep)
        show(keep_copies=keep, words=len(table), flagged=int((table.q_value < 0.05).sum()))


def many_copies(trial: Trial) -> None:
    """The time to find them among sentences taken as documents."""
    corpus = with_tokens(trial.corpus, trial.corpus.tokens)
    for count in (count for count in (1000, 50_000, 500_000) if count < corpus.sentence_count):
        corpus.document_offsets = np.arange(count + 1)
        found, seconds = timed(copies, corpus, np.zeros(count, np.int64))
        show(documents=count, copies=len(found), seconds=seconds)


def planted(trial: Trial, cut: str) -> None:
    """From the cut on, half of a word's uses give way to uses of its pair's other word, which is more frequent."""
    corpus, tokens = trial.corpus, trial.corpus.tokens.copy()
    later = np.repeat(corpus.metadata().year.astype(int) >= int(cut), np.diff(corpus.offsets[corpus.document_offsets]))
    words = sorted(corpus.ids(trial.words(2 * PLANTED, 3)), reverse=True)
    for word, donor in (pairs := list(zip(words[:PLANTED], words[PLANTED:], strict=True))):
        own, other = (trial.rng.permutation(np.flatnonzero(later & (corpus.tokens == each))) for each in (word, donor))
        count = min(len(own), len(other)) // 2
        tokens[own[:count]], tokens[other[:count]] = 0, word
    folder = Path(tempfile.mkdtemp(dir=trial.folder))
    store = relabelled(with_tokens(corpus, tokens), corpus.metadata(), folder)
    tests = trial.associate(store, by="year", split=cut, pairs=list(map(corpus.words, pairs)))[:PLANTED]
    show(planted=PLANTED, found=int((tests.low > 0).sum()), headlined=int((tests.finding & (tests.low > 0)).sum()))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("space", type=Path)
    arguments.add_argument("--author", required=True, help="the column")
    arguments.add_argument("--split", required=True, help="the years between the periods")
    arguments.add_argument("--axis", required=True)
    arguments.add_argument("--only", default="random_probes,random_labels,reprints,many_copies,planted")
    arguments.add_argument("--sets", type=int, default=10)
    arguments.add_argument("--labellings", type=int, default=30)
    arguments.add_argument("--seed", type=int, default=0)
    given = arguments.parse_args()
    warnings.simplefilter("ignore", firth.FirthWarning)
    corpus, rng = firth.Corpus(given.corpus), np.random.default_rng(given.seed)
    authors = pd.factorize(groups_of(corpus, given.author))[0]
    labels = {f"label{n}": (rng.permutation(authors.max() + 1) % 2)[authors] for n in range(given.labellings)}
    metadata = corpus.metadata()[["year"]].assign(code=1001 + authors, noise=rng.integers(20, size=len(authors)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trial = Trial(relabelled(corpus, metadata.assign(**labels), folder / "labelled"), given.space, folder, rng)
        parts = {
            "random_probes": lambda: random_probes(trial, given.split, given.axis, given.sets),
            "random_labels": lambda: random_labels(trial, given.labellings),
            "reprints": lambda: reprints(trial),
            "many_copies": lambda: many_copies(trial),
            "planted": lambda: planted(trial, given.split.split(",")[-1]),
        }
        for part in given.only.split(","):
            parts[part]()


if __name__ == "__main__":
    main()
