import pytest

import firth
from firth.relations.lists import checked_lists, read_lists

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
        ("a.txt", "aunt,kin\ndesk,work\nstep son,kin\n1984,work\nnée,kin\n"),
        ("a.csv", "topic,lemma\nkin,aunt\nkin,step son\nkin,née\nwork,desk\nwork,1984\n"),
        ("a.csv", '"","kin","work"\n"1","aunt","desk"\n"2","step son","1984"\n"3","née",NA\n'),
    ],
)
@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
def test_every_layout_gives_the_same_lists(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_lists(tmp_path / name) == LISTS


def test_a_list_may_hold_its_own_name(tmp_path):
    (tmp_path / "a.csv").write_text("math,arts\nmath,poetry\nalgebra,art\nsums,dance\n")
    assert read_lists(tmp_path / "a.csv") == {"math": ("math", "algebra", "sums"), "arts": ("poetry", "art", "dance")}


def test_lists_from_python_are_read_once_and_in_a_fixed_order():
    assert checked_lists([("a", iter("xy")), ("b", set("dcba"))], "") == {"a": ("x", "y"), "b": tuple("abcd")}
    with pytest.raises(firth.InputError, match="should be text"):
        checked_lists([(1, ["x"])], "")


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
        ("a.csv", "topic,lemma,n\n" + "".join(f"kin,w{n},{n}\n" for n in range(5)), "column 1 repeats its values"),
        ("a.csv", "list,word\nKin,aunt\nkin,uncle\n", "line 3: the list 'kin' is 'Kin' above"),
    ],
    ids=range(11),
)
def test_refusals(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(firth.InputError, match=message):
        read_lists(tmp_path / name)
