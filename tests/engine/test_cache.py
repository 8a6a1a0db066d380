"""The spaces and indexes that are kept between studies."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import firth
from firth.base import temporary as cache
from firth.views import index
from firth.views.uses import find_uses
from firth.views.view import View
from tests.support import corpus_of, random_sentences

pytestmark = pytest.mark.filterwarnings("ignore::firth.FirthWarning")


@pytest.fixture
def corpus(tmp_path):
    texts = [". ".join(map(" ".join, random_sentences(40, seed=seed))) for seed in range(12)]
    return firth.ingest(pd.DataFrame({"text": texts, "side": list("ab") * 6}), tmp_path / "store")


@pytest.fixture
def study(corpus, tmp_path):
    """Gives a study's table, and counts the spaces that are trained."""
    pair, fit = ":".join(corpus.words([3, 4])), firth.SvdPpmi.fit

    def run(name, **options):
        return firth.associate(corpus, tmp_path / name, pairs=pair, report=False, jobs=1, **{"dim": 8} | options).table

    run.fits = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(firth.SvdPpmi, "fit", lambda *arguments: run.fits.append(1) or fit(*arguments))
        yield run


def test_a_space_is_trained_once_for_all_studies_and_each_folder_keeps_its_own(study, corpus, tmp_path, cli):
    first, second = study("first"), study("second")
    firth.compare(corpus, tmp_path / "third", by="side", dim=8, report=False, jobs=1)
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert len(study.fits) == 1 and len({file.read_bytes() for file in tmp_path.glob("*/models/*.npz")}) == 1
    assert len(list(tmp_path.glob("*/models/*.npz"))) == 3
    cli("cache", "--clear")
    study("second", by="side")
    assert not cache.entries() and len(study.fits) == 1


def test_other_settings_or_documents_get_a_space_of_their_own(study):
    for name, options in enumerate([{}, {"dim": 9}, {"where": "side=a"}, {"where": "side=b"}]):
        study(str(name), **options)
    assert len(study.fits) == len(cache.entries()) == 4


def test_a_damaged_space_or_a_cache_that_cannot_be_written_changes_nothing(study, tmp_path, monkeypatch):
    first, (entry,) = study("first"), cache.entries()
    content = bytearray((entry.path / "content").read_bytes())
    content[500] ^= 1
    (entry.path / "content").write_bytes(content)
    pd.testing.assert_frame_equal(study("second"), first, check_exact=True)
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked/stores").touch()
    monkeypatch.setenv("FIRTH_CACHE", str(tmp_path / "blocked"))
    pd.testing.assert_frame_equal(study("third"), first, check_exact=True)
    assert len(study.fits) == 3


def kept(key, make=lambda path: path.write_text("x" * 100)):
    return cache.cached(key, key, lambda path: path.exists() or None, make)


def test_of_two_that_ask_at_once_one_makes_it():
    made, together = [], threading.Barrier(2)

    def make(path):
        made.append(threading.Event().wait(0.3))
        return path.write_text("x")

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(lambda _: (together.wait(), kept("key", make))[1], range(2)))
    assert len(made) == 1


def test_the_entries_used_longest_ago_make_room(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    for age, key in enumerate("ab"):
        kept(key)
        os.utime(Path(os.environ["FIRTH_CACHE"], "stores", key, "about.txt"), (age, age))
    kept("a"), kept("c")
    assert {entry.about for entry in cache.entries()} == {"a", "c"}


@pytest.mark.parametrize("damage", [None, "cut", "repeated", "wrong", "outside"])
def test_the_index_gives_the_uses_of_a_pass_whatever_happens_to_its_file(tmp_path, monkeypatch, damage):
    corpus = corpus_of(random_sentences(300), tmp_path)
    text = View.whole(corpus).changed(np.arange(corpus.sentence_count) % 3 == 0)
    words = [*corpus.words([30, 0, len(corpus.counts) - 1]), "absent"]
    passed = find_uses(text, words)
    for name, value in {"FEWEST_TOKENS": 0, "TOKENS_FOR_A_USE": 1, "USES_AT_ONCE": 500}.items():
        monkeypatch.setattr(index, name, value)
    find_uses(text, words)
    file = cache.entries()[0].path / "content"
    places = np.fromfile(file, np.uint16)
    places[1] = {"repeated": places[0], "wrong": places[-1], "outside": 65535}.get(damage, places[1])
    places[: -1 if damage == "cut" else None].tofile(file)
    monkeypatch.setattr("firth.views.uses._collect", None)
    for word, uses in find_uses(text, words).items():
        np.testing.assert_array_equal(uses.rows, passed[word].rows)


def test_an_entry_is_listed_even_if_the_cache_was_cleared_while_it_was_made(cli):
    def make(path):
        cli("cache", "--clear")
        path.parent.mkdir(exist_ok=True)
        path.write_text("secret")

    cache.cached("key", "A space", lambda path: None, make)
    assert [entry.about for entry in cache.entries()] == ["A space"]
