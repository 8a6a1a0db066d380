import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.corpus.joining import joined
from firth.views.slices import BLANK, UNLISTED, Slices, Slicing
from tests.support import sentences_of


def cut(folder, values, **options):
    corpus = firth.ingest(pd.DataFrame({"text": "Some words.", "When": values}), folder / "store")
    return Slicing(by="when", **options).cut(corpus)


def test_a_cut_gives_its_own_value_to_the_later_slice_and_blanks_to_none(tmp_path):
    slices = cut(tmp_path, [1884, 1885, None, 999, 1900, 1899.5], split=("1900", "1885"))
    assert slices.names == ["before 1885", "1885 to before 1900", "from 1900"]
    assert slices.of_document.tolist() == [0, 1, BLANK, 0, 2, 1]
    assert slices.contrasts == [((0,), (1,)), ((1,), (2,))]


@pytest.mark.parametrize(("split", "expected"), [("1885", [0, 1, 1, 1]), ("1885-06-30", [0, 0, 1, 1])])
def test_dates(tmp_path, split, expected):
    dates = ["1884-12-31", "1885", "1885-06-30T12:00:00", "2020-01"]
    assert cut(tmp_path, dates, split=(split,)).of_document.tolist() == expected


def test_values_are_ordered_only_if_numbers_dates_or_listed(tmp_path):
    assert cut(tmp_path, ["10", "9", "100"]).names == ["9", "10", "100"]
    assert cut(tmp_path, list("nsw")).contrasts == [((1, 2), (0,)), ((0, 2), (1,)), ((0, 1), (2,))]
    assert cut(tmp_path, list("nsw"), slices=("w", "n")).of_document.tolist() == [1, UNLISTED, 0]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["1880", "c. 1890"], {"split": ("1885",)}, "c. 1890"),
        (["1880", "1881"], {"split": ("1885",)}, "No document falls in the slice 'from 1885'"),
        (["a", "a"], {}, "needs two"),
        (list(map(str, range(40))), {}, "at most 30"),
        (["a", "b"], {"group": "wen"}, "Did you mean 'When'"),
    ],
)
def test_refusals(tmp_path, values, options, message):
    with pytest.raises(firth.SettingsError, match=message):
        cut(tmp_path, values, **options)


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 6)), min_size=1, max_size=30), st.integers(1, 99))
def test_a_regrouping_moves_groups_whole_and_spanning_groups_within(documents, permutation):
    of_document, groups = np.array(documents).T
    slices = Slices(list("abc"), True, of_document, groups)
    before, after = (slices.sides(((0,), (1,)), n) for n in (0, permutation))
    assert ((before < 0) == (after < 0)).all()
    whole = []
    for group in set(groups[before >= 0]):
        old, new = (sides[(groups == group) & (before >= 0)] for sides in (before, after))
        if len(set(old)) == 1:
            assert len(set(new)) == 1
            whole.append((old[0], new[0]))
        else:
            assert sorted(old) == sorted(new)
    assert sum(old for old, _ in whole) == sum(new for _, new in whole)


def test_regroupings_reach_every_division():
    slices, contrast = (
        Slices(["a", "b"], True, np.array([0, 0, 1, 1, 0, 1]), np.array([0, 1, 2, 2, 3, 3])),
        ((0,), (1,)),
    )
    assert len({tuple(slices.sides(contrast, n)) for n in range(200)}) == slices.ways(contrast) == 6


def test_joined_corpora_keep_text_documents_and_metadata(tmp_path):
    parts = {
        "new": firth.ingest(pd.DataFrame({"text": ["A b. C!", "B b."], "year": [1, 2]}), tmp_path / "new"),
        "old": firth.ingest(["D a."], tmp_path / "old"),
    }
    whole = joined(parts, tmp_path)
    assert sentences_of(whole) == [*sentences_of(parts["new"]), "d a"]
    assert whole.metadata()[["corpus", "year"]].to_numpy().tolist() == [["new", "1"], ["new", "2"], ["old", ""]]
    assert dict(zip(whole.words(), whole.counts, strict=True)) == {"b": 3, "a": 2, "c": 1, "d": 1}
    assert whole.quote([whole.sentence_count - 1])[0]["text"] == "D a."
    with pytest.raises(firth.SettingsError, match="differ in keep_case"):
        joined(parts | {"cased": firth.ingest(["D a."], tmp_path / "cased", keep_case=True)}, tmp_path)
