import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import firth
from firth.engine.folder import StudyFolder
from firth.engine.planning import Results
from firth.probes.analogy import PAPER
from firth.studies.ablation.analysis import AblationResults
from firth.studies.ablation.design import Design
from firth.studies.ablation.report.findings import methods
from firth.views.recipes import Baseline
from firth.views.strategies import STRATEGIES, Ablated
from tests.support import QUICK, REPORTED, corpus_of, neighbour_overlap, random_sentences

SMALL = firth.Relation("small", [("w20", "w21"), ("w22", "w23"), ("w24", "w25"), ("w26", "w27")])


def test_any_number_of_jobs_gives_the_same_bytes(planted, tmp_path):
    corpus, tables = planted
    for jobs in (1, 2):
        options = QUICK | {"jobs": jobs, "strategies": "remove,replace", "keep_models": True, "report": True}
        firth.ablate(corpus, tmp_path / str(jobs), relations=tables[0], seeds=1, **options)
    files = [path.relative_to(tmp_path / "1") for path in (tmp_path / "1").rglob("*.*") if path.is_file()]
    assert sum(file.suffix == ".npz" for file in files) == 3
    for file in files:
        assert (tmp_path / "1" / file).read_bytes() == (tmp_path / "2" / file).read_bytes(), file


@pytest.mark.usefixtures("unsaved_figures")
def test_the_pool_is_held_out_only_when_needed_and_the_report_says_so(planted, tmp_path):
    corpus, tables = planted
    whole = firth.ablate(corpus, tmp_path / "a", relations=tables[0], strategies="remove", seeds=1, **REPORTED)
    pooled = firth.ablate(corpus, tmp_path / "b", relations=tables[0], strategies="replace", seeds=1, **REPORTED)
    assert set(whole.table.baseline_tokens) == {len(corpus.tokens)}
    assert pooled.table.baseline_tokens[0] == pytest.approx(0.8 * len(corpus.tokens), rel=0.02)
    assert "No pool is held out" in whole.report.read_text().split("<figure>")[0]
    assert "A pool of 20%" in pooled.report.read_text().split("<figure>")[0]
    with pytest.raises(firth.SettingsError, match="pool=0 leaves no sentence"):
        firth.Ablation(strategies="replace", pool=0)


@pytest.mark.parametrize(("pool", "said"), [(0.2, "20%"), (0.125, "12.5%"), (0.004, "0.4%")])
def test_the_methods_paragraph_gives_the_pool_unrounded(pool, said):
    design = Design([], [], ["replace"], 1, pool, PAPER, [], [], probes=["war:peace"])
    assert f"A pool of {said} of the sentences was held out from the baseline." in methods(design)


def test_the_window_is_10_here_and_5_elsewhere():
    assert firth.Cbow().window == 5
    assert [method.window for method in firth.Ablation(method=["cbow", firth.Sgns(dim=3)]).method] == [10, 10]
    assert [method.window for method in firth.Ablation(method=["cbow", firth.Sgns(window=5)], window=2).method] == [
        2,
        5,
    ]


def test_warnings_come_before_training(tmp_path):
    corpus = corpus_of(random_sentences(40, longest=400), tmp_path)
    relations = [
        firth.Relation("partly", [*SMALL.pairs, ("w1", "absent")]),
        firth.Relation("no", [("x", "y"), ("z", "w1")]),
    ]
    with pytest.warns(firth.FirthWarning) as caught:

        def progress(task, *_):
            assert len(caught) == 3 or not task.startswith("Running")

        result = firth.ablate(
            corpus, tmp_path / "out", relations=relations, strategies="remove", progress=progress, seeds=1, **QUICK
        )
    partly, none, long = (str(warning.message) for warning in caught)
    assert "absent" in partly and "no score" in none and "probably paragraphs" in long
    table = pd.read_csv(result.path / "results.csv")
    assert table[["relation", "questions", "answered"]].to_numpy().tolist() == [["partly", 20, 12]] * 2 + [["no", 2, 0]]
    assert table.recall_at_1.isna().tolist() == [False, False, True]


def test_a_study_repeats_the_warning_about_identical_texts(tmp_path):
    with pytest.warns(firth.FirthWarning, match="same words"):
        corpus = corpus_of([*random_sentences(300), "", "w1 w2", "", "w1 w2"], tmp_path, documents="blocks")
    with pytest.warns(firth.FirthWarning, match=r"1 document\(s\) have the same words"):
        firth.ablate(corpus, tmp_path / "out", relations=SMALL, strategies="remove", seeds=1, **QUICK)


def test_the_tables_agree_with_each_questions_ranks(tmp_path):
    sentences = random_sentences(3000, words=80)
    result = firth.ablate(
        corpus_of(sentences, tmp_path), tmp_path / "out", relations=SMALL, strategies="remove", seeds=1, **QUICK
    )
    ranks = pd.read_csv(result.path / "ranks.csv")
    before, after = (ranks[ranks.strategy == strategy] for strategy in ("default", "remove"))
    assert result.table.recall_at_10.tolist() == [(each["rank"] <= 10).mean() for each in (before, after)]

    def count(word):
        return sum(words.count(word) for words in sentences)

    def shared(left, right):
        return sum(left in words and right in words for words in sentences)

    questions = before[list("abcd")].to_numpy()
    h_ind = np.array([4 / sum(1 / count(word) for word in words) for words in questions])
    h_co = np.array([2 / (1 / shared(a, b) + 1 / shared(c, d)) for a, b, c, d in questions])
    change = np.minimum(after["rank"].to_numpy(), 51) - np.minimum(before["rank"].to_numpy(), 51)
    folder = StudyFolder(result.path)
    row = AblationResults(Results(folder, folder.manifest().parts[0], Design)).frequency_row(SMALL, "remove")
    assert (row["h_ind"], row["h_co"]) == pytest.approx((h_ind.mean(), h_co.mean()))
    assert (row["r_h_ind"], row["r_h_pair"]) == pytest.approx(np.corrcoef([change, h_ind, h_co / h_ind])[0, 1:])


def test_a_word_left_without_occurrences_is_missed_and_counted(tmp_path):
    corpus = corpus_of(random_sentences(500) + [["only", "w1"]] * 9, tmp_path)
    relation = firth.Relation("r", [("w20", "w21"), ("only", "w1")])
    table = firth.ablate(corpus, tmp_path / "out", relations=relation, strategies="remove", seeds=1, **QUICK).table
    assert table[["answered", "no_vector", "words_without_vector", "recall_at_50"]].to_numpy().tolist() == [
        [2, 0, 0, 1],
        [2, 2, 1, 0],
    ]


def test_known_answer_on_wikipedia(wikipedia, google, tmp_path):
    options = {
        "only": "capital-common-countries",
        "strategies": "remove",
        "dim": 100,
        "epochs": 10,
        "pool": 0,
        "report": False,
    }
    table = firth.ablate(wikipedia, tmp_path / "out", relations=google, seeds=1, **options).table
    assert table.sentences_removed.tolist() == [0, 1026]
    assert table.recall_at_1.tolist() == pytest.approx([0.55, 0.22], abs=0.1)


@pytest.mark.parametrize("method", [firth.Cbow(dim=100, window=10), firth.Sgns(dim=50, epochs=2)], ids=["cbow", "sgns"])
def test_twins_of_a_small_removal_share_their_neighbours(wikipedia, method):
    pairs = [("lisbon", "portugal"), ("madrid", "spain"), ("oslo", "norway"), ("cairo", "egypt")]
    view, _ = Ablated(parent=Baseline(), pairs=pairs, strategy=STRATEGIES["remove"], seed=1).expand(wikipedia)
    assert view.difference()["sentences_removed"] > 100
    assert neighbour_overlap(method.train(wikipedia), method.train(view)) >= 0.93


def test_pairs_that_never_meet_get_no_verdict(planted, tmp_path):
    pairs = firth.load_relations(planted[1][0])[0].pairs
    apart = firth.Relation("apart", [(first, second) for (first, _), (_, second) in itertools.pairwise(pairs)])
    tables = firth.ablate(planted[0], tmp_path, relations=apart, strategies="remove,placebo", **QUICK).tables
    assert tables["verdicts"].dependence[0] == "inconclusive" and "nothing was removed" in tables["verdicts"].reason[0]
    assert (tables["intervals"].low < tables["intervals"].high).all()


@pytest.mark.usefixtures("unsaved_figures")
def test_three_seeds_are_the_default_and_a_replicate_has_three_others(planted, tmp_path, trained):
    options = {"relations": planted[1], "strategies": "remove,placebo", "pack": True}
    assert set(firth.ablate(planted[0], tmp_path, **options, **QUICK).table.seed) == {1, 2, 3}
    trained.clear()
    result = firth.ablate(planted[0], tmp_path, seed=4, **options, **REPORTED)
    assert set(trained) == set(result.table.seed) == set(result.tables["packs"].seed) == {4, 5, 6}
    assert result.tables["pairs"].notna().all(axis=None) and any(tmp_path.glob("figures/pca-*"))


@pytest.mark.usefixtures("unsaved_figures")
def test_epochs_follow_the_size_of_the_corpus_unless_they_are_named(tmp_path, trained):
    corpus = corpus_of(random_sentences(300), tmp_path)
    options = {"pairs": "w1:w2", "strategies": "remove", "seeds": 1, "dim": 4, "jobs": 1}
    for named, epochs in (({}, 34), ({"epochs": 5}, 5), ({"method": firth.Cbow(epochs=5)}, 5)):
        result = firth.ablate(corpus, tmp_path / "out", **options, **named)
        page = result.report.read_text()
        assert f"{epochs} epochs" in page and ("follows the size of the corpus" in page) == (not named)
        trained.clear()
        assert firth.run(result.path / "study.toml", result.path, jobs=1).table.equals(result.table) and not trained
    text = SimpleNamespace(word_counts=np.array([4e6]))
    assert [own.trained_enough(text).epochs for own in (firth.Cbow(), firth.Sgns(), firth.Glove())] == [22, 10, 31]
