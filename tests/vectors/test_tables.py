"""Vectors as R and pandas save them."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import firth

pytestmark = pytest.mark.filterwarnings("error::firth.FirthWarning")
WORDS = ("sun", "NA", "null", "nan", ",", ";", '"', 'a"b', "\\", "1984", "#", "größe", "TRUE")
VALUES = np.arange(len(WORDS) * 6).reshape(-1, 6) / 4 - 2.25


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "v.csv").write_bytes(content.encode())
        vectors = firth.load_vectors(tmp_path / "v.csv", **options)
        return vectors.words, vectors.matrix.tolist()

    return load


@pytest.mark.parametrize("name", ["vectors-r.txt", "vectors-pandas.csv"])
def test_the_moon_is_nearest_to_the_sun(data, cli, name):
    printed = cli("neighbors", data / "faults" / name, "sun", "--json")
    assert json.loads(printed.out)["sun"][0] == ["moon", pytest.approx(0.8)]
    assert not printed.err


@pytest.mark.parametrize("dim", [2, 3, 6])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": "\t"},
        {"sep": " "},
        {"sep": ";", "decimal": ","},
        {"decimal": ","},
        {"header": False},
        {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n"},
        {"quoting": csv.QUOTE_NONNUMERIC, "sep": " ", "header": False},
    ],
    ids=str,
)
def test_pandas_index(load, dim, options):
    assert load(pd.DataFrame(VALUES[:, :dim], WORDS).to_csv(**options)) == (WORDS, VALUES[:, :dim].tolist())


@pytest.mark.parametrize("place", [0, 6])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("sep", "\t;, ")
def test_words_in_a_column_of_their_own(load, place, index, sep):
    frame = pd.DataFrame(VALUES, range(0, 3 * len(WORDS), 3)).add_prefix("dim_")
    frame.insert(place, "wort", WORDS)
    assert load(frame.to_csv(index=index, sep=sep)) == (WORDS, VALUES.tolist())


@pytest.mark.parametrize(
    "content",
    [
        '"V1" "V2"\n"NA" 0.5 1\n"\\"" -1e-04 2\n"a\\"b" 3 4\n',
        '"NA" 0.5 1\n"\\"" -1e-04 2\n"a\\"b" 3 4\n',
        '"" "1" "2"\n"NA" 0.5 1\n"\\"" -1e-04 2\n"a\\"b" 3 4\n',
        'V1 V2\nNA 0.5 1\n" -1e-04 2\na"b 3 4\n',
        'V1\tV2\nNA\t0.5\t1\n"\t-1e-04\t2\na"b\t3\t4\n',
        '"word" "X1" "X2"\n"1" "NA" 0.5 1\n"2" "\\"" -1e-04 2\n"3" "a\\"b" 3 4\n',
        '"1" 0.5 1 "NA"\n"2" -1e-04 2 "\\""\n"3" 3 4 "a\\"b"\n',
        'word X1 X2\n1 NA 0.5 1\n2 " -1e-04 2\n3 a"b 3 4\n',
        '"","V1","V2"\n"NA",0.5,1\n"""",-1e-04,2\n"a""b",3,4\n',
        '"";"V1";"V2"\n"NA";0,5;1\n"""";-1e-04;2\n"a""b";3;4\n',
    ],
)
def test_r(load, content):
    assert load(content) == (("NA", '"', 'a"b'), np.float32([[0.5, 1], [-1e-4, 2], [3, 4]]).tolist())
    assert load(content, limit=2)[0] == ("NA", '"')


@pytest.mark.parametrize("sep", "\t, ")
def test_numbered_columns_under_a_label_are_a_guess_that_can_be_overruled(load, sep):
    content = "word,0,1\nsun,0.5,1\n".replace(",", sep)
    with pytest.warns(firth.FirthWarning, match="line 1 is skipped as a header.*--no-header"):
        assert load(content)[0] == ("sun",)
    assert load(content, header=False)[0] == ("word", "sun")
    assert load(content, header=True)[0] == load(content.replace("word", "mot"), header=True)[0] == ("sun",)


def test_a_first_row_that_counts_under_another_word_is_a_vector(load):
    with pytest.warns(firth.FirthWarning, match="read as the vector of 'mot'.*--header"):
        assert load("mot,0,1\nsun,0.5,1\n")[0] == ("mot", "sun")
    assert load("moon 0 1\nsun 0.5 1\n")[0] == ("moon", "sun")


def test_a_word_that_pandas_lost_is_counted(load):
    with pytest.warns(firth.FirthWarning, match="no word.*line 3"):
        assert load(",0,1\nsun,0.5,1\n,9,9\nsea,1,2\n") == (("sun", "sea"), [[0.5, 1], [1, 2]])


def test_rows_keep_their_words_across_blocks(load):
    frame = pd.DataFrame(np.arange(5000).reshape(-1, 2) / 2, [f"w{row}" for row in range(2500)])
    assert load(frame.to_csv()) == (tuple(frame.index), frame.to_numpy().tolist())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",0,1\nsun,0.5,1\nsea,1\nsky,1,2\n", "line 3: expected a word and 2 numbers"),
        (",0,1\nsun,0.5,1\nsea,1,2,3\nsky,1,2\n", "line 3: expected a word and 2 numbers"),
        (",0,1\nsun,,1\nsea,1,2\nsky,1,2\n", "line 2: expected.*found ''"),
        ('"V1" "V2"\n"sun" NA NA\n"sea" 1 2\n"sky" 1 2\n', "line 2: expected.*found 'NA'"),
        ('"sun" NA NA\n"sea" 1 2\n"sky" 1 2\n', "line 1: expected.*found 'NA'"),
        (",0,1\nsun,inf,1\n", "line 2: the vector of 'sun' holds NaN, infinity"),
        ("word,count,V1,V2\nsun,900,0.5,1\n", "'count' is not named like the dimensions"),
        ("word,tag,V1,V2\nsun,N,0.5,1\n", "no single column holds the words"),
        (",sun,moon\n0,0.5,1\n1,1,0.5\n", "no single column holds the words"),
        ("V1,V2,V3\n0.5,1,2\n-1,1,2\n", "does not look like word vectors"),
        ("word,count\nthe,900\nof,800\n", "does not look like word vectors"),
    ],
)
def test_what_is_not_a_word_and_its_numbers_is_refused(load, content, message):
    with pytest.raises(firth.InputError, match=message):
        load(content)
