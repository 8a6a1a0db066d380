import numpy as np
import pytest

import firth
from tests.support import QUICK, TOPICS, among_topics, corpus_of
from tests.toys import Cosine

pytestmark = pytest.mark.filterwarnings("ignore::firth.FirthWarning")
TRAINING = {"dim": 8, "epochs": 5, "sample": 0}
OPTIONS = QUICK | TRAINING


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """ "bank" is of the sea, but beside "judge" of the law. "ship" and "boat" meet, and need not."""
    rng, homes = np.random.default_rng(0), {"bank": "sea", "judge": "law", "ship": "sea", "boat": "sea", "cow": "farm"}
    text = [among_topics(rng, homes, 150), among_topics(rng, {"bank judge": "law", "ship boat": "sea"}, 100)]
    text += [among_topics(rng, {"only cow": "farm"}), among_topics(rng, {w: t for t in TOPICS for w in TOPICS[t]}, 20)]
    return corpus_of("\n".join(text).replace(".", "").split("\n"), tmp_path_factory.mktemp("probes"))


def test_a_pair_is_ablated_with_a_placebo_and_intervals_over_seeds(corpus, tmp_path, trained):
    pairs = "bank:judge,ship:boat,only:cow,cow:judge"
    result = firth.ablate(corpus, tmp_path, pairs=pairs, **OPTIONS | {"report": True})
    assert len(trained) <= 3 * 9 and result.table.strategy.unique().tolist() == ["default", "remove", "placebo"]
    changes = result.tables["probe_changes"]
    judged = changes.query("against == 'placebo'")
    assert (judged.verdict == "depends on the shared sentences").tolist() == [True, False, False, False]
    assert "loses all its sentences" in judged.reason.iloc[2] and "no sentence holds" in judged.reason.iloc[3]
    assert result.findings[0].startswith("bank:judge: depends") and "2.0 times as many" in result.findings[0]
    assert result.findings[2].endswith("to no value.") and "placebo" not in result.findings[3]
    view, method = firth.remove_sentences(corpus, holding="bank,judge"), firth.Cbow(window=10, **TRAINING)
    expected = firth.run_twins(view, firth.Pair("bank", "judge"), method, jobs=1)
    assert changes[["change", "low", "high"]].iloc[0].tolist() == pytest.approx(expected.iloc[0, -3:].tolist())
    assert firth.run(tmp_path / "study.toml", tmp_path, jobs=1, report=False).findings == result.findings


def test_a_weat_loses_the_sentences_with_a_target_and_an_attribute(corpus, tmp_path):
    lists = {"x": ["bank", "ship", "absent"], "y": ["cow", "boat"], "a": ["judge"], "b": ["only"]}
    options = {"weat": "x,y,a,b", "lists": lists, "probes": Cosine(("ship", "boat")), "seeds": 1, "dose": 0.5}
    table = firth.ablate(corpus, tmp_path, strategies="remove", **options, **OPTIONS).table.query(
        "strategy == 'remove'"
    )
    assert table.query("dose == 1").sentences_removed.tolist() == [100 + 12, 100]
    assert table.query("dose == 0.5").sentences_removed.between(35, 75).tolist() == [True, True]


def test_probes_go_beside_relations_and_svd_gets_no_false_interval(corpus, tmp_path):
    relation = firth.Relation("r", [("sea0", "sea1"), ("law0", "law1")])
    options = {"method": "svd-ppmi", "dim": 3, "seeds": 2, "strategies": "remove,placebo", "jobs": 1, "report": False}
    result = firth.ablate(corpus, tmp_path, relations=relation, pairs="bank:judge", **options)
    assert set(result.table.relation) == {"r"} and len(result.tables["probes"]) == 6
    assert result.tables["probe_changes"].low.isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relations": []}, "something to ablate"),
        ({"pairs": "bank:nil"}, "lacks nil"),
        ({"pairs": "bank:bank"}, "Too few different words"),
        ({"pairs": "bank:judge", "strategies": "holdout"}, "are for relations"),
        ({"pairs": "bank:judge", "relations": "builtin", "strategies": "holdout"}, "leave the probes alone"),
    ],
)
def test_refusals(corpus, tmp_path, options, message):
    with pytest.raises(firth.SettingsError, match=message):
        firth.ablate(corpus, tmp_path, **options, **OPTIONS)


def test_a_probe_has_no_point_on_a_sample_that_lacks_its_word(corpus, tmp_path):
    options = {"pairs": "only:cow,bank:judge", "corpus_fraction": 0.5, "min_count": 12, "seeds": 1}
    with pytest.warns(firth.FirthWarning, match="corpus_fraction=0.5 the vocabulary lacks only"):
        table = firth.ablate(corpus, tmp_path, strategies="remove", **options, **OPTIONS).table
    assert table.groupby("probe").corpus_fraction.agg(set).to_dict() == {"only:cow": {1}, "bank:judge": {0.5, 1}}


@pytest.mark.usefixtures("unsaved_figures")
def test_a_report_on_probes_alone_names_the_pool_and_the_seeds(corpus, tmp_path):
    options = OPTIONS | {"strategies": "replace", "seeds": 2, "report": True}
    text = firth.ablate(corpus, tmp_path, pairs="bank:judge", **options).report.read_text()
    assert "the baseline is the other 80%" in text and "between 2 seeds" in text and "That is a change of" in text


def test_a_change_that_only_the_adjustment_rejects_is_not_said_to_allow_no_effect(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("firth.studies.ablation.probes.holm", lambda p_values: p_values + 0.05)
    assert "significant alone" in firth.ablate(corpus, tmp_path, pairs="bank:judge", **OPTIONS).findings[0]
