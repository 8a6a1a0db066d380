import csv
import warnings

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.relations.ratings import load_ratings

pytestmark = pytest.mark.filterwarnings("error::firth.FirthWarning")
PAIRS = (("null", "nan"), ("New York", "NA"), ("true", "new_york"))
TABLE = "null,nan\nNew York,NA\ntrue,new_york\n"


def load(folder, content):
    (folder / "r.csv").write_bytes(content.encode())
    (relation,) = firth.load_relations(folder / "r.csv")
    return relation.pairs


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace(",", " ; ").replace("\n", ";;\r\n;;\r\n"),
        "# pairs, mine\n" + TABLE.replace(",", "\t\t"),
        "sep=|\n" + TABLE.replace(",", "|"),
        '  null   nan\n"New York" NA \n\ntrue new_york',
        ',"null","nan"\n,"New York", "NA"\n,"true","new_york"\n',
    ],
)
def test_one_table_saved_in_many_ways(tmp_path, content):
    assert load(tmp_path, content) == PAIRS


@pytest.mark.parametrize("top", ["word1,word2", "Country,CAPITAL", "My pairs", "My pairs, 2020\nsource,target"])
def test_a_skipped_row_is_quoted(tmp_path, top):
    with pytest.warns(firth.FirthWarning, match="skipped as a title or header") as caught:
        assert load(tmp_path, f"{top}\n{TABLE}") == PAIRS
    assert len(caught) == len(top.splitlines())
    assert top.splitlines()[-1].replace(",", " ") in str(caught[-1].message)


def test_ratings_may_declare_their_delimiter(tmp_path):
    (tmp_path / "r.csv").write_text("sep=|\na|b|1,5\n")
    assert load_ratings([tmp_path / "r.csv"])[0].scores == (1.5,)


@pytest.mark.parametrize("first", [("male", "female"), ("left", "right"), ("Tool", "Use")])
def test_a_doubtful_first_row_is_kept_with_a_warning(tmp_path, first):
    with pytest.warns(firth.FirthWarning, match=f"'{' '.join(first)}' is read as a pair"):
        assert load(tmp_path, ",".join(first) + "\nup,down\nin,out\n")[0] == first


def test_a_repeated_header_is_no_pair(tmp_path):
    with pytest.warns(firth.FirthWarning) as caught:
        assert load(tmp_path, "capital,country\na,b\nCapital,Country\nc,d\n") == (("a", "b"), ("c", "d"))
    assert "repeated, and skipped, at line 3" in str(caught[-1].message)


def test_pandas_column_numbers_are_no_rated_pair(tmp_path):
    (tmp_path / "r.csv").write_text("0,1,2\na,b,1.5\n")
    with pytest.warns(firth.FirthWarning, match="line 1"):
        assert load_ratings([tmp_path / "r.csv"])[0].pairs == (("a", "b"),)


def test_remarks_are_left_out(tmp_path):
    with pytest.warns(firth.FirthWarning, match="'tool use Notes' is skipped"):
        assert load(tmp_path, "tool,use,Notes\na,b,rare\nc,d\n") == (("a", "b"), ("c", "d"))


def test_row_numbers_are_left_out(tmp_path):
    with pytest.warns(firth.FirthWarning):
        assert load(tmp_path, ",0,1\n0,a,b\n1,c,d\n") == (("a", "b"), ("c", "d"))


@pytest.mark.parametrize(
    ("content", "line"), [("a,b,1\nc,d,2\n", 1), ("a\tb\nNew York\nc\td\n", 2), ("a b\nc d\nNew York e\n", 3)]
)
def test_anything_but_two_cells_is_an_error(tmp_path, content, line):
    with pytest.raises(firth.InputError, match=rf"r\.csv, line {line}: expected a pair"):
        load(tmp_path, content)


def test_another_encoding(tmp_path):
    (tmp_path / "r.csv").write_bytes("Köln,Rhein\n".encode("cp1252"))
    with pytest.raises(firth.InputError, match=r"r\.csv is not UTF-8.*Save it as UTF-8"):
        firth.load_relations(tmp_path / "r.csv")


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["# mine"], [None, "null", "nan"], [None, " New York", "NA"], [None, True, "new_york"]]:
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    assert firth.load_relations(tmp_path / "r.xlsx")[0].pairs == PAIRS


@pytest.mark.parametrize("delimiter", "\t;,")
def test_google_and_bats_saved_again(data, google, tmp_path, delimiter):
    for path in (google, *data.glob("benchmarks/BATS_3.0/*/*.txt")):
        rows = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
        with (tmp_path / path.name).open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows(row + [""] * (4 - len(row)) for row in rows)
        assert firth.load_relations(tmp_path / path.name) == firth.load_relations(path)


ENTRY = st.from_regex(r"[xyzß]{1,4}([ _'\"-][xyz]{1,3})?", fullmatch=True)


@given(st.lists(st.tuples(ENTRY, ENTRY), min_size=2, max_size=8, unique=True), st.sampled_from("\t;, "))
def test_what_csv_writes_is_read_back(tmp_path, pairs, delimiter):
    with (tmp_path / "r.txt").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(pairs)
    with warnings.catch_warnings(action="ignore"):
        assert firth.load_relations(tmp_path / "r.txt")[0].pairs == tuple(pairs)


def test_all_titles_above_a_header_are_skipped(tmp_path):
    with pytest.warns(firth.FirthWarning, match="skipped as a title or header"):
        assert load(tmp_path, f"My pairs, 2020\nDraft\nword1,word2\n{TABLE}") == PAIRS


def test_phrases_above_a_pair_that_looks_like_a_header_are_no_titles(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        assert len(load(tmp_path, "give up,quit\nlook for,seek\nsource,target\nbegin,start\n")) == 4
