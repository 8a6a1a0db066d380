"""Texts as archives, taggers and scanners publish them."""

import json

import pytest

import firth
from tests.support import read_sentences, sentences_of

START, END = (f"*** {mark} OF THE PROJECT GUTENBERG EBOOK X ***" for mark in ("START", "END"))
LICENCE = "Terms of use follow here. " * 40


def ocr_line(words):
    return "<span class='ocr_line'>" + "".join(f"<span class='ocrx_word'>{w}</span>" for w in words.split()) + "</span>"


def alto_block(*lines):
    return "<TextBlock>" + "".join(f"<TextLine>{line}</TextLine>" for line in lines) + "</TextBlock>"


ALTO = (
    "<alto xmlns='http://www.loc.gov/standards/alto/ns-v4#'><Layout><Page><TopMargin>"
    + alto_block("<String CONTENT='Gazette'/>")
    + "</TopMargin><PrintSpace>"
    + alto_block("<String CONTENT='New'/><SP/><String CONTENT='Eng' SUBS_TYPE='HypPart1' SUBS_CONTENT='England'/>")
    + alto_block(
        "<String CONTENT='land' SUBS_TYPE='HypPart2' SUBS_CONTENT='England'/><String CONTENT='fro'/><HYP CONTENT='¬'/>",
        "<String CONTENT='ze'/>",
    )
    + alto_block("<String CONTENT='Sales'/>")
    + "</PrintSpace></Page></Layout></alto>"
)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.htm", f"<pre>Title: X\n{START}\n</pre><p>It ran.</p><pre>{END}\n{LICENCE}</pre>", ["it ran"]),
        ("a.htm", f"<p>Title: X</p><div>{START}</div><p>It ran.</p><div>{END}</div><p>{LICENCE}</p>", ["it ran"]),
        ("a.htm", f"<p>It ran.</p><section class='pg-boilerplate pgheader'>{END}<p>{LICENCE}</section>", ["it ran"]),
        ("a.txt", "Liberty¹ is ours.²³ So is it⁴, and 5 km² of x³.", ["liberty is ours", "so is it and 5 km² of x³"]),
        ("a.txt", "Liberty[1] is ours.[23] Keep it.", ["liberty is ours", "keep it"]),
        ("a.csv", "text\nLiberty<sup>1</sup> is ours.", ["liberty is ours"]),
        (
            "a.html",
            "<p>Law<sup><i>1</i></sup> rules.<sup>2,3</sup> On the 4<sup>th</sup>.",
            ["law rules", "on the 4th"],
        ),
        (
            "a.html",
            "<p>The tax<sup>a</sup> fell.<sup>b</sup> Y<sup>e</sup> Gov<sup>t</sup>",
            ["the tax fell", "ye govt"],
        ),
        ("a.csv", "text\nThe tax<sup>a</sup> of y<sup>e</sup> 2<sup>d</sup> lawᵇ.", ["the tax of ye 2d law"]),
        ("a.html", "<p>Au XIX<sup>e</sup>, xviii<sup>e</sup> Mad<sup>a</sup>m", ["au xixe xviiie madam"]),
        ("a.csv", "text\nRec<sup>d</sup> the duties<sup>d</sup> of Mad<sup>a</sup>m", ["recd the duties of madam"]),
        ("a.hocr", f"<html><p>{ocr_line('The re-')}{ocr_line('form won.')}</p></html>", ["the reform won"]),
        (
            "a.html",
            "<p>The re-<br>form won.</p><pre>A gov-\nernment fell.</pre>",
            ["the reform won", "a government fell"],
        ),
        ("a.xml", ALTO, ["new england froze", "sales"]),
        ("a.txt", "The/at mill/nn-hl ,/,-hl ran/vbd ./. It/pps 1/2/cd", ["the mill ran", "it 1/2"]),
        ("a.txt", "[ The/DT mill/NN ]\n[ It/PRP ]", ["the mill", "it"]),
        ("a.txt", "The|DET mill|NOUN ran|VERB .|PUNCT", ["the mill ran"]),
        ("a.txt", "input/output reading/writing before/after", ["input output reading writing before after"]),
        ("a.txt", "Le café n’est — “là”.".encode().decode("cp1252", "ignore"), ["le café n est là"]),
        ("a.txt", "Москва слезам не верит.".encode().decode("latin-1"), ["москва слезам не верит"]),
        ("a.txt", "»Gruß« an das Café…»", ["gruß an das café"]),
        ("a.csv", "text\n" + r"It ran.\nThe mill\u2019s\tend", ["it ran", "the mill s end"]),
        ("a.csv", "text\n" + r"Take $a\times b$ and \nu \alpha", ["take a times b and nu alpha"]),
        ("a.csv", "text,tokens\nIt ran.,2", ["it ran"]),
    ],
    ids=range(24),
)
def test_only_the_words_are_read(tmp_path, name, content, expected):
    assert read_sentences(content, tmp_path, name) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("grams", "a b c\t1900\t7\t2\n" * 3, "n-grams"),
        ("grams", "dog_NOUN\t1900,7,2\t1901,8,3\n" * 3, "n-grams"),
        ("grams", "the dog\t77\n" * 3, "n-grams"),
        ("a.txt", "1900\tid\tIt ran.\n1901\tid\tIt fell.\n", "one tab"),
        ("a.txt", "Eliot\t1900\tIt ran.\nWoolf\t1901\tIt fell.\n", "one tab"),
        ("a.txt", "The old mill ran all day.\t1920\n" * 9 + "1914 has no year.\t\n", "line 10: expected a text, one"),
        ("a.txt", "1900,it ran\n1901,it fell\n" * 10, "saved again"),
        ("a.txt", "The/DT/the mills/NNS/mill ran/VBD/run", "a tag and a lemma"),
        ("X-ana-meta.tsv", "ID\tWords\tTokens\nu1\t4\t5\nu2\t-\t-\n", "any of the columns"),
        ("a.rds", "X\n", "readRDS"),
        ("a.RData", "RDX3\n", "R's own format"),
        ("a.sav", "$FL2", "SPSS"),
        ("a.dta", "no such thing", "as a Stata file"),
    ],
    ids=range(13),
)
def test_what_is_not_read_is_named(tmp_path, name, content, message):
    with pytest.raises(firth.InputError, match=message):
        read_sentences(content, tmp_path, name)


@pytest.mark.parametrize("line", ["{0}\t{1}\n", "{0} {1}\n", "{1}\t{0}\n"])
def test_lines_of_year_and_sentence(tmp_path, line):
    (tmp_path / "a.txt").write_text((line.format(1806, "yes") + line.format("1790-06-30", "the mill ran")) * 10)
    with pytest.warns(firth.FirthWarning, match="same words|identical|twice"):
        corpus = firth.ingest(tmp_path / "a.txt", tmp_path / "store")
    assert sentences_of(corpus) == ["yes", "the mill ran"] * 10
    assert corpus.metadata().year.tolist() == ["1806", "1790"] * 10


@pytest.mark.parametrize("line", ["{0}\t{1}\n", "{1}\t{0}\n"])
def test_a_text_that_is_a_year_is_not_its_date(tmp_path, line):
    texts = ["1790", "the old mill ran all day", "1791 was dry"]
    (tmp_path / "a.txt").write_text("".join(line.format(1806, text) for text in texts))
    corpus = firth.ingest(tmp_path / "a.txt", tmp_path / "store")
    assert sentences_of(corpus) == texts
    assert set(corpus.metadata().year) == {"1806"}


@pytest.mark.parametrize("column", [None, "extended_tweet.full_text"])
def test_tweets_are_read_whole(tmp_path, column):
    tweets = [
        {"text": "Short."},
        {"text": "We mar… https://t.co/x", "extended_tweet": {"full_text": "We marched."}},
        {"text": "RT @a: It r…", "retweeted_status": {"text": "It ra…", "extended_tweet": {"full_text": "It rained."}}},
    ]
    content = "\n".join(map(json.dumps, tweets))
    assert read_sentences(content, tmp_path, "a.jsonl", text_column=column) == ["short", "we marched", "it rained"]
    with pytest.warns(firth.FirthWarning, match="cut short"):
        read_sentences(json.dumps({"text": "RT @a: It ra…"}), tmp_path, "a.jsonl")


@pytest.mark.parametrize(
    ("language", "word", "lemma"), [("hr", "kuće", "kuća"), ("bs", "kuće", "kuća"), ("no", "husene", "hus")]
)
def test_languages_that_simplemma_files_under_another_code(tmp_path, language, word, lemma):
    assert read_sentences(word, tmp_path, language=language, lemmatize=True) == [lemma]
