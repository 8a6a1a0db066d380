import pytest

import firth
from firth.relations.lists import read_lists

LISTS = {"kin": ("aunt", "step son", "née"), "work": ("desk", "1984")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '\ufeff{"kin": ["aunt", " step  son", "née", "aunt"], "work": ["desk", 1984]}'),
        ("a.toml", 'kin = ["aunt", "step son", "née"]\r\nwork = ["desk", "1984"]'),
        ("a.csv", "kin,work\r\naunt,desk\r\nstep son,1984\r\nnée,\r\n,\r\n"),
        ("a.csv", "\ufeffsep=;\n;kin;work\n0;aunt;desk\n1;step son;1984\n2;née\n"),
        ("a.tsv", "Word\tList\naunt\tkin\ndesk\twork\nstep son\tkin\n\nnée\tkin\n1984\twork\n"),
        ("a.csv", "My lists\ncategory,term,note\nkin,aunt,x\nkin,step son\nkin,née\nwork,desk\nwork,1984\n"),
        ("a.txt", "kin,aunt\nkin,step son\nkin,née\nwork,desk\nwork,1984\n"),
    ],
)
@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
def test_every_layout_gives_the_same_lists(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_lists(tmp_path / name) == LISTS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"kin": ["aunt"], "kin": ["son"]}', "two lists named 'kin'"),
        ("a.json", '{"kin": "aunt"}', "should be a list of words"),
        ("a.json", '{"kin": {"aunt": 1}}', "should be a list of words"),
        ("a.json", '["aunt"]', "should give each list a name"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.toml", "kin = [aunt]", "not valid TOML"),
        ("a.csv", "kin,work\naunt,\n", "'work' is empty"),
        ("a.csv", "kin,aunt\nwork,desk,pen\n", "column without a name"),
        ("a.csv", "", "holds no list"),
    ],
    ids=range(9),
)
def test_refusals(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(firth.InputError, match=message):
        read_lists(tmp_path / name)
