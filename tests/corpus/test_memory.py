import numpy as np
import pandas as pd
import pytest

import firth
from tests.support import sentences_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("From a file.")


@pytest.mark.parametrize("container", [list, tuple, iter, pd.Series, np.array])
def test_each_string_is_a_document(container):
    corpus = firth.ingest(container(["One two. Three.", "", "null"] * 50), "store")
    assert (sentences_of(corpus), corpus.document_count) == (["one two", "three", "null"] * 50, 100)


def test_token_lists_are_kept_as_given():
    corpus = firth.ingest((tokens for tokens in [["New York", "isn't", "."], ("</s>", "a\nb")]), "store")
    assert sentences_of(corpus) == ["new_york isn't .", "</s> a_b"]


def test_a_data_frame():
    frame = pd.DataFrame(
        {"Text": ["nan", None, np.array(["a b", "c"])], "year": pd.array([1885, 1, None], "Int64")},
        pd.Index(["x", "y", "z"], name="id"),
    )
    corpus = firth.ingest(frame, "store")
    assert sentences_of(corpus) == ["nan", "a_b c"]
    assert corpus.metadata().to_dict("list") == {"id": ["x", "z"], "year": ["1885", ""]}


def test_strings_that_exist_are_paths(folder, tmp_path):
    for source in (["a.txt"], iter(["a.txt"]), tmp_path.glob("*.txt")):
        assert sentences_of(firth.ingest(source, "store")) == ["from a file"]


@pytest.mark.parametrize("source", [["b.txt"], ["a.txt", "my novel"], ["my novel.txt", "novels"], "One two."])
def test_mistyped_paths_are_never_text(source):
    with pytest.raises(firth.InputError, match="does not exist"):
        firth.ingest(source, "store")


def test_doubtful_strings_are_text_with_a_warning():
    with pytest.warns(firth.FirthWarning, match="read as text"):
        assert sentences_of(firth.ingest(["my novels"], "store")) == ["my novels"]


def test_the_command_line_always_means_paths(cli):
    assert "does not exist" in cli("ingest", "One two.", "-o", "store", status=2).err


@pytest.mark.parametrize("source", [[], {"a": "b"}, [1, 2], [[1, 2]], [b"a"], [[["a"]]], None])
def test_other_things_are_refused(source):
    with pytest.raises(firth.FirthError):
        firth.ingest(source, "store")
