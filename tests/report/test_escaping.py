import base64
import csv
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

import firth
from firth.report.blocks import printable
from firth.report.writing import latex, write_csv
from tests.support import REPORTED, corpus_of, random_sentences

AWKWARD = {"w1": "<b>x</b>", "w2": "=1+1", "w3": "$a_b$", "w4": "50%", "w5": "[red]null", "w6": "\x1b[2j$\\nope{$"}
NAME = "../<i>$\\x$ & 50%"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    sentences = [[AWKWARD.get(word, word) for word in words] for words in random_sentences(600, longest=6)]
    words = list(AWKWARD.values())
    relation = firth.Relation(NAME, list(zip(words[::2], words[1::2], strict=True)))
    return firth.ablate(corpus_of(sentences, folder), folder / "out", relations=relation, seeds=1, **REPORTED)


def test_html_and_figures(result):
    for html in (result.report.read_text(), result._repr_html_()):
        assert "<i>" not in html and "<b>" not in html and "\x1b" not in html
        assert "&lt;i&gt;" in html
    images = re.findall(r'base64,([^"]+)', result.report.read_text())
    texts = {text for image in images for text in ElementTree.fromstring(base64.b64decode(image)).itertext()}
    assert NAME in texts and texts & set(AWKWARD.values())
    assert not list(result.path.parent.glob("*.pdf"))


def test_csv(result):
    with (result.path / "ranks.csv").open(newline="") as file:
        words = {row[column] for row in csv.DictReader(file) for column in "ab"}
    assert words == set(AWKWARD.values()) - {"=1+1"} | {"'=1+1"}


@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_no_header_or_cell_of_a_csv_is_a_formula(kind, tmp_path):
    table = pd.DataFrame({"=a": pd.Series([" +1", "b\r=1", None], dtype=kind), "@b": [-1.5, 2, 3]})
    write_csv(table, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["'=a", "'@b"], ["' +1", "-1.5"], ["b\r=1", "2"], ["", "3"]]
    assert table["=a"][0] == " +1"


def test_latex(result):
    assert latex("$a_b$ 50% <b> \\ [1]") == r"\$a\_b\$ 50\% \textless{}b\textgreater{} \textbackslash{} {[}1{]}"
    assert latex(NAME) in (result.path / "tables/recall-cbow.tex").read_text()


@pytest.mark.usefixtures("unsaved_figures")
def test_terminal(result, cli, tmp_path):
    assert NAME in cli("report", result.path).out
    firth.Vectors(["a", *AWKWARD.values()], [[1]] * 7).save(tmp_path / "v.txt")
    printed = cli("neighbors", tmp_path / "v.txt", "a").out
    assert all(printable(word) in printed for word in AWKWARD.values()) and "\x1b" not in printed
