"""Whole studies of a dozen relations, and of what is left of one."""

import shutil

import numpy as np
import pytest

import firth
from firth.studies.ablation.verdicts import DEPENDS
from tests.support import corpus_of

pytestmark = pytest.mark.filterwarnings("ignore::firth.FirthWarning")
RELATIONS = [firth.Relation(f"r{r}", [(f"a{r}x{n}", f"b{r}x{n}") for n in range(16)]) for r in range(12)]
OPTIONS = {"relations": RELATIONS, "strategies": "remove,placebo", "seeds": 2, "jobs": 1, "report": False}
OPTIONS |= {"dim": 48, "epochs": 6, "sample": 0, "rate": 0.1}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each side of a relation has its own role words. Only its shared sentences tie a pair together."""
    rng, lines = np.random.default_rng(0), []
    for relation in RELATIONS:
        for pair in relation.pairs:
            for side, word in enumerate(pair):
                lines += [[word, *(f"{relation.name}s{side}w{n}" for n in rng.integers(4, size=2))] for _ in range(30)]
            lines += [[*pair, *(f"{pair[0]}t{n}" for n in rng.integers(3, size=2))] for _ in range(15)]
    return corpus_of([lines[n] for n in rng.permutation(len(lines))], tmp_path_factory.mktemp("many"))


@pytest.mark.parametrize("pack", [False, True])
def test_two_seeds_find_a_dozen_true_effects(corpus, tmp_path, pack):
    verdicts = firth.ablate(corpus, tmp_path, pack=pack, **OPTIONS).tables["verdicts"]
    assert (verdicts.dependence == DEPENDS).sum() >= 11


def test_a_folder_gives_what_a_fresh_one_would_whatever_ran_there_before(corpus, tmp_path):
    options = OPTIONS | {"relations": RELATIONS[:3], "strategies": "remove,placebo,holdout", "epochs": 1, "pack": True}
    for earlier in ({"pack": False, "seeds": 1}, {"relations": RELATIONS[1::-1], "seeds": 3}):
        firth.ablate(corpus, tmp_path / "used", **options | earlier)
    fresh = firth.ablate(corpus, tmp_path / "fresh", **options).tables
    used = firth.run(tmp_path / "fresh/study.toml", tmp_path / "used", jobs=1, report=False).tables
    assert fresh.keys() == used.keys() and all(fresh[name].equals(used[name]) for name in fresh)


@pytest.mark.usefixtures("unsaved_figures")
@pytest.mark.parametrize("order", [1, -1])
def test_a_packed_study_with_holdout_and_a_probe_is_reported_at_any_stage(corpus, tmp_path, order):
    options = {"relations": RELATIONS[:2], "strategies": "remove,placebo,holdout", "epochs": 1, "pack": True}
    firth.ablate(corpus, tmp_path, pairs="a0x0:b0x0", **OPTIONS | options)
    for count, job in enumerate(sorted((tmp_path / "results").iterdir())[::order], 1):
        shutil.rmtree(job)
        if count % 7 in (0, 4):
            firth.write_report(tmp_path)
            assert "nan" not in (tmp_path / "report.html").read_text().replace("%", " ").split()
