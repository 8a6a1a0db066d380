"""Relation files that are not quite in their format."""

import pytest

import firth

pytestmark = pytest.mark.filterwarnings("error::firth.FirthWarning")
PAIRS = (("paris", "france"), ("rome", "italy"), ("oslo", "norway"), ("bern", "switzerland"))


def load(folder, content):
    (folder / "r.txt").write_text(content)
    return firth.load_relations(folder / "r.txt")


@pytest.mark.parametrize(
    ("marks", "guessed"),
    [
        (["\t", " ", "\t", "  "], "line 2.*line 4"),
        ([" ", "\t", "\t", "\t"], "line 1"),
        ([" ", " ", " ", "\t"], "line 1.*line 2.*line 3"),
        ([",", " ", ",", ";"], "line 2.*line 4"),
        (["\t", ", ", "\t", "\t"], "line 2"),
        ([" ", ", ", " ", " "], "line 2"),
    ],
)
def test_lines_with_another_delimiter_are_pairs_with_a_warning(tmp_path, marks, guessed):
    with pytest.warns(firth.FirthWarning, match=f"read as the pairs.*{guessed}"):
        (relation,) = load(tmp_path, "\n".join(map(str.join, marks, PAIRS)))
    assert relation.pairs == PAIRS


def test_phrases_and_titles_stay_whole(tmp_path):
    with pytest.warns(firth.FirthWarning) as caught:
        (relation,) = load(tmp_path, 'my pairs\nword1\tword2\nnew york\tusa\nrome italy\n"new delhi" india\n')
    assert relation.pairs == (("new york", "usa"), ("rome", "italy"), ("new delhi", "india"))
    assert "'my pairs' is skipped" in str(caught[1].message)


@pytest.mark.parametrize("line", ["New York", "new york\t", "new york usa"])
def test_an_entry_without_a_partner_is_refused(tmp_path, line):
    with pytest.raises(firth.InputError, match="line 2: expected a pair"):
        load(tmp_path, f"paris\tfrance\n{line}\noslo\tnorway\n")


def test_a_name_that_looks_like_the_pairs_is_not_split_silently(tmp_path):
    with pytest.warns(firth.FirthWarning, match=r"'New' and 'York' \(line 2\)"):
        load(tmp_path, "Paris\tFrance\nNew York\nOslo\tNorway\n")


@pytest.mark.parametrize(
    "content", [": one\na b c d\n: empty\n: two\nc d a b\n", "Mine\n: empty\n: one\na b c d\n: two\nc d a b\n"]
)
def test_an_empty_section_is_left_out(tmp_path, content):
    with pytest.warns(firth.FirthWarning) as caught:
        assert [relation.name for relation in load(tmp_path, content)] == ["one", "two"]
    assert "'empty' has no question" in str(caught[-1].message)


def test_only_empty_sections_are_refused(tmp_path):
    with pytest.raises(firth.InputError, match="no question"):
        load(tmp_path, ": one\n: two\n")


def test_pairs_as_r_writes_them(tmp_path):
    with pytest.warns(firth.FirthWarning):
        (relation,) = load(tmp_path, '"V1" "V2"\n"1" "paris" "france"\n"2" "rome" "italy"\n')
    assert relation.pairs == PAIRS[:2]
