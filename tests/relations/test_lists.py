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


@pytest.mark.parametrize(
    "text",
    [
        "she\nstep mother\naunt\n",
        "\ufeffshe,,\r\n,,\r\nstep mother,,\r\naunt,,",
        ",she\n,step mother\n,aunt\n",
        ";;;;\n;\n; A lexicon, by someone\n\nshe\nstep mother\naunt\n",
        "Word\nshe\nstep mother\naunt\n",
        '"","x"\n"1","she"\n"2","step mother"\n"3","aunt"\n',
        "0,she\n1,step mother\n2,aunt\n",
    ],
)
@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
def test_one_word_a_line_is_a_list_named_after_its_file(tmp_path, text):
    (tmp_path / "women.csv").write_bytes(text.encode())
    assert read_lists(tmp_path / "women.csv") == {"women": ("she", "step mother", "aunt")}


def test_a_list_that_is_asked_for_by_its_first_word_keeps_that_word(tmp_path):
    (tmp_path / "women.txt").write_text("she\naunt\n")
    assert read_lists(tmp_path / "women.txt", asked=["she", "women"]) == {"women": ("she", "aunt")}
    with pytest.warns(firth.FirthWarning, match="she stands for the whole list"):
        assert read_lists(tmp_path / "women.txt", asked=["she"]) == {"she": ("she", "aunt")}


@pytest.mark.parametrize("top", ["", "word1,word2\n", "Opposites of wealth\n"])
@pytest.mark.parametrize("axis", [("rich", "poor"), ("poor", "rich")])
@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
def test_the_first_pair_of_opposites_names_the_poles_and_counts(tmp_path, top, axis):
    (tmp_path / "a.csv").write_text(top + "rich,poor\ndear,cheap\ncostly,cheap\nluxury,cheap\n")
    lists = read_lists(tmp_path / "a.csv", [axis])
    assert lists == {"rich": ("rich", "dear", "costly", "luxury"), "poor": ("poor", "cheap")}


@pytest.mark.parametrize("names", [("Men", "Women"), ("men_words", "women_words"), ("male", "female")])
@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
def test_a_header_is_no_pair_of_opposites(tmp_path, names):
    (tmp_path / "a.csv").write_text(",".join(names) + "\nhe,she\nboy,girl\n")
    assert read_lists(tmp_path / "a.csv", [names]) == dict(zip(names, [("he", "boy"), ("she", "girl")], strict=True))


def test_a_first_row_that_might_be_words_is_said_not_to_count(tmp_path):
    (tmp_path / "a.csv").write_text("rose,ant\ntulip,flea\n")
    with pytest.warns(firth.FirthWarning, match="line 1 names the lists, and is not measured: rose, ant"):
        assert read_lists(tmp_path / "a.csv") == {"rose": ("tulip",), "ant": ("flea",)}


@pytest.mark.parametrize("gap", ["\t", " ", ","])
def test_liwc(tmp_path, gap):
    text = "%|\n01|money (Money Matters)\n|2|rule\n3|unused\n%\ntax*|1|02\nkind of|2\nlike|(01 2)1/2\n"
    (tmp_path / "a.dic").write_text(text.replace("|", gap))
    with pytest.warns(firth.FirthWarning, match="depends on the words around them are left out: like"):
        assert read_lists(tmp_path / "a.dic") == {"money": ("tax*",), "rule": ("tax*", "kind of")}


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
        ("a.dic", "%\n1\tmoney\n%\ntax*\t7\n", "line 4: the category of 'tax.' is 7"),
        ("a.yml", "money:\n- tax*\n", "YAML"),
    ],
    ids=range(13),
)
def test_refusals(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(firth.InputError, match=message):
        read_lists(tmp_path / name)


@pytest.mark.parametrize(
    "table", ["word,category,association\nshe,women,1\nhe,women,0\n", "DicTerm,Care,Harm\nsafe*,X,\nwar,,X\n"]
)
def test_a_lexicon_that_marks_its_members_is_refused(tmp_path, table):
    (tmp_path / "lexicon.csv").write_text(table)
    with pytest.raises(firth.InputError, match="seems to mark which words belong"):
        read_lists(tmp_path / "lexicon.csv")


def test_columns_of_two_lengths_are_lists_and_their_names_are_said_not_to_count(tmp_path):
    (tmp_path / "pairs.csv").write_text("rich,poor\nricher,poorer\ncostly,cheap\nlavish,mean\nnurse,\n")
    with pytest.warns(firth.FirthWarning, match="is not measured: rich, poor"):
        read_lists(tmp_path / "pairs.csv", [("rich", "poor")])
