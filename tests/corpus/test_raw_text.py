"""Raw text as people have it: quotations, other scripts, scans and scraped pages."""

import textwrap

import pytest

import firth
from firth.corpus.options import IngestOptions
from firth.corpus.sentences import split_all
from tests.support import corpus_of, read_sentences, sentences_of


def note(corpus, words):
    return sum(count for text, count in corpus.info()["notes"].items() if words in text)


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        (
            "quoted.txt",
            "en",
            "it is late|we should go she said|the road is long|nobody will wait for us|the first vote failed|"
            "a second was held|it passed",
        ),
        ("quoted-de.txt", "German", "es ist spät|wir gehen jetzt sagte sie|der weg ist weit|niemand wartet auf uns"),
        (
            "numbered.txt",
            "en",
            "the plan has three parts|1 we will build roads|2 we will open schools|3 we will pay the debt|that is all",
        ),
        ("turkish.txt", "tr", "istanbul istanbul ışık ışık"),
        ("ukrainian.txt", "uk", "моя сім'я твоя сім'я і наша сім'я"),
        ("arabic.txt", "en", "كتاب كتاب"),
        ("ligatures.txt", "en", "the first office and the first office"),
        ("coha", "en", "the boat left the harbour at dawn and|nobody saw it again|winter came early"),
    ],
)
def test_reported_faults(data, tmp_path, name, language, expected):
    assert sentences_of(firth.ingest(data / "faults" / name, tmp_path, language=language)) == expected.split("|")


def test_a_scan(data, tmp_path):
    corpus = firth.ingest(data / "faults/scanned.txt", tmp_path)
    assert corpus.counts[corpus.ids(["assembly", "government", "answer"])].tolist() == [2, 2, 2]
    assert (note(corpus, "line end"), note(corpus, "old letter")) == (2, 3)


def test_a_scraped_table(data, tmp_path):
    corpus = firth.ingest(data / "faults/web.csv", tmp_path)
    found = sentences_of(corpus)
    assert (found[0], found[-1]) == ("salt pepper are on the table see for more", "it s very good")
    assert [note(corpus, kind) for kind in ("entities", "tags", "addresses")] == [2, 3, 1]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", '"Go!" she said.|"Why?" he asked.|"Stop. . ." said Tom.'),
        ("en", "Go!” she said.|He went."),
        ("en", "“Ask Dr. Silva or J. R. Smith, e.g. at St. Mary's.|They know the U.S. Army.”|So we did."),
        ("en", "‘I don’t know.|It’s late,’ said Tom."),
        ("en", "'It is late.|We should go,' she said."),
        ("en", "\"He said, 'Go home.'|Then he left.|Did he?|Yes!\""),
        ("en", 'He said, "Never.|I will not."|She left.'),
        ("en", '"it is late.|we should go," she said.'),
        ("en", "The Yangtze (lit. Long River) has a dam (vol. 2, pp. 3 ff.; approx. 5 km)."),
        ("en", 'They sang "Oh! Susanna" in Rome (?) Tuesday.'),
        ("en", "He gave in (the first vote had failed.|A second was held) and left."),
        ("en", 'He cried "Stop!|They are here.|Help me."|Tom left.'),
        ("en", '"Wait--Mr. Smith said ... Rome."'),
        ("en", "[It failed.|It was late.]|We left."),
        ("en", "a) We build roads.|They are long.|b) We open schools.|They are new."),
        ("en", "• We build roads.|They are long."),
        ("en", "(a) We build roads.|They are long."),
        ("de", "»Geh!« sagte sie.|„Am 3. Oktober, im 19. Jahrhundert, kam z. B. Dr. Alt.|Er blieb.“"),
        ("de", "‚Es ist spät.|Wir gehen‘, sagte sie."),
        ("fr", "« Il est tard.|Partons ! » dit-elle."),
        ("es", "«Es tarde.|¿Nos vamos?|¡Sí!», dijo ella."),
        ("ru", "«Пришёл А. С. Пушкин.|Иди!» — сказала она."),
        ("ru", "— Иди! — сказала она.|Он ушёл."),
        ("sv", "”Det är sent.|Gå!” sa hon."),
        ("ja", "「もう遅い。|行こう。」"),
        ("zh", "“天晚了。|我们走吧。”"),
        ("hi", '"देर हो गई।|हम चलें।"'),
        ("ar", "«هل تأخرنا؟|لنذهب الآن»"),
    ],
)
def test_sentence_ends(language, text):
    joined = text.replace("|", "" if language in ("ja", "zh") else " ")
    sentences, firsts = split_all(["First.", joined, "Last."], language)
    assert sentences.to_pylist()[1:-1] == text.split("|") and firsts.tolist() == [
        0,
        1,
        len(sentences) - 1,
        len(sentences),
    ]


def test_a_long_paragraph_is_split_and_repaired_like_a_short_one(tmp_path):
    text = '"It is late. Go!" she said. <a title="One. Two">See</a> http://a.org/B.C?D for more. (1) We will pay. '
    expected = ["it is late", "go she said", "see for more", "1 we will pay"]
    assert read_sentences(text * 1500, tmp_path) == expected * 1500


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So a < b and c > d, or a<b and c>d", "so a b and c d or a b and c d"),
        ("An <unk> in a List<String>", "an unk in a list string"),
        ("AT&T, this&nothing; R&amp;D; caf&eacute; &amp;amp; &#x41;", "at t this nothing r d café a"),
        ("One<br><br>Two<BR/>three</p><li class=x >Four un<i>like</i>ly", "one|two three|four unlikely"),
        ("An &lt;b&gt;escaped&lt;/b&gt; <who>tag</who><!-- no --><script>var x</script>", "an escaped tag"),
        ("See www.a.org/x. Or [this](https://b.org/A_(b)), t.co/x1 or me@c.org!", "see|or this or"),
        ("Amazon.com and/or km/h, awww.So @home", "amazon com and or km h awww|so home"),
        ("It left @ @ @ @ @ nobody saw 2 @ 3", "it left|nobody saw 2 3"),
        ("The govern-\nment", "the government"),
        ("The govern¬\r\n\r\n  ment is un-\nder-\nstood", "the government is understood"),
        ("Haus-\nund Hof -\nam Elton-\nSee", "haus|und hof|am elton|see"),
        ('צה"ל צה״ל ג\'ירפה ג׳ירפה ב"שלום"', "צה״ל צה״ל ג׳ירפה ג׳ירפה ב שלום"),
        ("Portugal's café'é 'сям'я' ﻛﺘﺎﺏ İzmir", "portugal s café é сям'я كتاب izmir"),
    ],
)
def test_repairs(tmp_path, text, expected):
    assert read_sentences(text, tmp_path, format="text") == expected.split("|")


def test_given_sentences_are_repaired_and_end_only_at_removed_text(tmp_path):
    found = read_sentences("A &amp; b. <p>C @ @ @ d", tmp_path, format="text", lines="sentences")
    assert found == ["a b c", "d"]


def test_verbatim_guesses_nothing(tmp_path):
    text = "@@1 <b>A</b> &amp; www.b.org @ @ @ anſ-\nwer"
    assert read_sentences(text, tmp_path, verbatim=True) == ["1 b a b amp www b org anſ wer"]


@pytest.mark.parametrize("mark", ["@@", "##"])
@pytest.mark.parametrize("width", [40, 1000])
def test_ids_start_documents(tmp_path, mark, width):
    text = textwrap.fill("One boat , or two , left the harbour at dawn and it came back . " * 5, width)
    corpus = corpus_of(["", f"{mark}7 {text}", f"{mark}8", "", "<h> Two <p> Three ."], tmp_path, format="text")
    assert corpus.metadata().id.tolist() == ["7", "8"] and corpus.document_offsets.tolist() == [0, 5, 7]
    assert corpus.ids(["7", "8", "h", "p"]).max() == -1


@pytest.mark.parametrize(
    ("code", "names"),
    [("de", "de deu ger DE de-DE de_AT German german Deutsch"), ("la", "la lat Latin"), ("grc", "grc"), ("no", "no")],
)
def test_names_of_a_language(code, names):
    assert {IngestOptions(language=name).language for name in names.split()} == {code}


@pytest.mark.parametrize("name", ["xx", "germna", "", "und", "x-mine"])
def test_an_unknown_language_is_refused(name):
    with pytest.raises(firth.SettingsError, match="not a known language"):
        IngestOptions(language=name)


def test_a_language_without_sentence_rules_is_noted(tmp_path):
    made = [corpus_of(["Bir. İki."], tmp_path, format="text", language=name) for name in ("Turkish", "de")]
    assert [note(corpus, "sentence rules of English") for corpus in made] == [1, 0]
