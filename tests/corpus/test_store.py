import json

import pytest
from xopen import xopen

import firth
from tests.support import corpus_of, random_sentences, sentences_of


def test_counts_samples_and_export(tmp_path):
    corpus = corpus_of(["The cat sat. The dog, too!", "A cat; the end of it."], tmp_path, format="text")
    info = corpus.info()
    assert [info[key] for key in ("documents", "sentences", "tokens", "words")] == [1, 3, 12, 9]
    assert (info["median_sentence_length"], info["longest_sentence_length"]) == (3, 6)
    assert info["samples"][1] == {"text": "The dog, too!", "tokens": ["the", "dog", "too"]}
    assert (corpus.words([0, 1, 2]), corpus.counts[:3].tolist()) == (["the", "cat", "a"], [3, 2, 1])
    corpus.export(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "the cat sat\nthe dog too\na cat the end of it\n"


def test_folders_and_compressed_files(tmp_path):
    names = ["a.txt", "b/c.txt.gz", "b/d.bz2", "e.xz", "f.zst"]
    (tmp_path / "in/b").mkdir(parents=True)
    for index, name in enumerate([*names, ".hidden"]):
        with xopen(tmp_path / "in" / name, "wt") as file:
            file.write(f"File {index}.")
    for _ in range(2):  # The second time replaces the store, and does not read it.
        corpus = firth.ingest(tmp_path / "in", tmp_path / "in/store")
        assert sentences_of(corpus) == [f"file {index}" for index in range(5)]
    assert corpus.metadata()["file"].tolist() == names
    assert corpus.quote([2]) == [{"sentence": 2, "text": "File 2.", "document": 2, "metadata": {"file": "b/d.bz2"}}]


def test_without_text_the_words_are_quoted(tmp_path):
    assert corpus_of(["A B"], tmp_path, text=False).quote([0])[0]["text"] == "a b"


def test_any_number_of_processes_writes_the_same_store(tmp_path, monkeypatch):
    monkeypatch.setattr("firth.corpus.encoding.BATCH_CHARACTERS", 2000)
    sentences = random_sentences(800)
    one, two = (corpus_of(sentences, tmp_path, documents="lines", jobs=jobs) for jobs in (1, 2))
    assert one.digest == two.digest
    assert sentences_of(two) == [" ".join(words) for words in sentences]
    assert two.quote([799])[0]["text"] == " ".join(sentences[-1])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "no word"),
        ("a.txt", b"... !", "no word"),
        ("a.txt", "Grüße".encode("latin-1"), r"a\.txt is not UTF-8.*--encoding"),
        ("a.txt", "text".encode("utf-16"), "--encoding"),
        ("a.txt", "text".encode("utf-16-le"), "--encoding"),
        ("a.txt.gz", b"\x1f\x8b\x08\x00cut", r"a\.txt\.gz cannot be read"),
        ("a.txt.zst", b"\x28\xb5\x2f\xfd damaged bytes", r"a\.txt\.zst cannot be read"),
    ],
)
def test_bad_input_keeps_the_old_store_and_leaves_nothing_else(tmp_path, name, content, message):
    (tmp_path / "good.txt").write_text("Good text.")
    firth.ingest(tmp_path / "good.txt", tmp_path / "store")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(firth.InputError, match=message):
        firth.ingest(tmp_path / name, tmp_path / "store")
    assert sentences_of(firth.Corpus(tmp_path / "store")) == ["good text"]
    assert {path.name for path in tmp_path.iterdir()} == {"good.txt", "store", name}


def test_other_files_are_never_overwritten(tmp_path):
    corpus = corpus_of(["a"], tmp_path)
    source = corpus.path.parent / "text.txt"
    with pytest.raises(firth.SettingsError, match="not a Firth corpus folder"):
        firth.ingest(source, source.parent)
    (corpus.path / "notes.txt").write_text("mine")
    with pytest.raises(firth.SettingsError, match=r"notes\.txt"):
        firth.ingest(source, corpus.path)


def test_a_newer_or_damaged_store_is_refused(tmp_path):
    path = corpus_of(["a b"], tmp_path).path
    (path / "tokens.bin").write_bytes(b"\0" * 4)
    with pytest.raises(firth.InputError, match=r"tokens\.bin is missing or damaged"):
        firth.Corpus(path)
    (path / "firth.json").write_text(json.dumps({"kind": "corpus", "format_version": 99}))
    with pytest.raises(firth.InputError, match=r"version 99.*Upgrade"):
        firth.Corpus(path)
