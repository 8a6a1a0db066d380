import textwrap

import pytest

from firth.corpus.readers import text as text_reader
from tests.support import corpus_of, read_sentences

SENTENCES = [
    f"Dr. Silva left Lisbon, the capital of Portugal, on day {day} of {'a very ' * (day % 4)}long year."
    for day in range(12)
]
EXPECTED = [sentence.lower().replace(",", "").replace(".", "") for sentence in SENTENCES]
PARAGRAPHS = [" ".join(SENTENCES[:6]), " ".join(SENTENCES[6:])]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    ["\n".join(SENTENCES), "\n".join(PARAGRAPHS) + "\n", "\n\n".join(textwrap.fill(each, 60) for each in PARAGRAPHS)],
    ids=["sentences", "paragraphs", "wrapped"],
)
def test_every_layout_gives_the_same_sentences(tmp_path, text, newline):
    assert read_sentences("\ufeff" + text.replace("\n", newline), tmp_path) == EXPECTED


def test_unpunctuated_lines_of_equal_length_are_not_joined(tmp_path):
    lines = [f"line number {index} has no punctuation at all in it" for index in range(100, 150)]
    assert read_sentences("\n".join(lines), tmp_path) == lines


def test_tokens_format_only_lower_cases(tmp_path):
    text = "Portugal's <unk>\t</s> A\u00a0B\u2028c\x1cd\r\n\n \nlast."
    assert read_sentences(text, tmp_path, format="tokens") == ["portugal's <unk> </s> a\u00a0b\u2028c\x1cd", "last."]


@pytest.mark.parametrize("part", [7, 64, 1 << 20])
def test_a_line_longer_than_the_buffer_stays_one_sentence(tmp_path, monkeypatch, part):
    monkeypatch.setattr(text_reader, "PART", part)
    monkeypatch.setattr("firth.corpus.encoding.BATCH_CHARACTERS", 20_000)
    lines = ["a b", " ".join(f"word{index}" for index in range(10_100)), "c"]
    assert read_sentences("\n".join(lines), tmp_path, format="tokens") == lines


def test_a_huge_paragraph_splits_like_a_small_one(tmp_path):
    assert read_sentences(" ".join(SENTENCES * 400), tmp_path) == EXPECTED * 400


def test_a_huge_line_without_punctuation_loses_no_word(tmp_path):
    line = " ".join(f"word{index}" for index in range(200_000))
    assert " ".join(read_sentences(line, tmp_path)) == line


@pytest.mark.parametrize(("documents", "offsets"), [("files", [0, 4]), ("blocks", [0, 3, 4]), ("lines", [0, 2, 3, 4])])
def test_documents(tmp_path, documents, offsets):
    corpus = corpus_of(
        ["One here. Two here.", "Three.", "", "...", "", "Four."], tmp_path, format="text", documents=documents
    )
    assert corpus.document_offsets.tolist() == offsets
