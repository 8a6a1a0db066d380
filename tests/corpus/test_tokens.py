import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.corpus.encoding import Batch, encode
from firth.corpus.options import IngestOptions, Sentence
from firth.corpus.repair import repair
from firth.corpus.tokens import TokenRule
from tests.support import corpus_of, read_sentences

tokenize = TokenRule().tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Portugal's capital, Lisbon", "portugal s capital lisbon"),
        ("Lisbon-based (Portugal’s) «über_all» 3.14", "lisbon based portugal s über all 3 14"),
        ("Maße, Masse", "maße masse"),
        ("Cafe\u0301 CAFÉ", "café café"),
        ("Por\u00adtugal\u00a0x", "portugal x"),
        ("Москва — столица; ΟΔΟΣ", "москва столица οδος"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("می\u200cخواهم بروم\u200c", "می\u200cخواهم بروم"),
        ("東京タワーはabc12です", "東 京 タワー は abc12 で す"),
        ("서울은 수도", "서울은 수도"),
        ("… 😀 $ --", ""),
    ],
)
def test_token_rule(text, tokens):
    assert tokenize(text) == tokens.split()


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n"), max_size=30), max_size=6)
)
def test_ingest_applies_the_token_rule_to_any_text(tmp_path, lines):
    lines = ["start", *(line for line in lines if repair(line, Counter()) in ([line], [line.strip()]))]
    expected = [" ".join(tokens) for line in lines if (tokens := tokenize(line))]
    assert read_sentences("\n".join(lines), tmp_path, format="text", lines="sentences") == expected


def test_entries_are_normalised_as_the_corpus_was(tmp_path):
    entries = ["Lisbon", "Cafe\u0301", "U.S.", "New York"]
    assert corpus_of(["x"], tmp_path, format="text").normalize(entries) == ["lisbon", "café", "u_s", "new_york"]
    assert corpus_of(["x"], tmp_path, keep_case=True).normalize(entries) == ["Lisbon", "Café", "U.S.", "New_York"]


@given(st.lists(st.text("aB1 \t.'-_Σßİé\u0301\u00ad\u00a0“中ア", max_size=30), min_size=1, max_size=8), st.booleans())
def test_a_batch_is_encoded_as_its_sentences_are_tokenised(sentences, keep_case):
    options = IngestOptions(keep_case=keep_case)
    found = encode(Batch(pieces=[Sentence(text) for text in sentences]), options)
    words, bounds = found.words.take(found.tokens).to_pylist(), [*found.starts, len(found.tokens)]
    expected = [tokens for text in sentences if (tokens := tokenize(text, keep_case))]
    assert [words[start:stop] for start, stop in itertools.pairwise(bounds)] == expected
    assert len(set(words)) == len(found.words)
