"""Files that hold vectors and are not read, each with the line of Python that converts it."""

import re
from pathlib import Path

from firth.errors import InputError
from firth.files import File

_PICKLE = rb"\x80[\x02-\x05]|ccopy_reg\n|\(lp\d+\r?\n"
_FOREIGN = {
    _PICKLE: (
        "a Python pickle, as gensim's save() writes, and opening one can run any code. If you trust it, load "
        'it in gensim and export it with model.wv.save_word2vec_format("vectors.bin", binary=True), leaving '
        "out .wv for KeyedVectors."
    ),
    # The magic number, or in older models the dimension and the window as 32-bit integers.
    rb"\xba\x16\x4f\x2f|..\0\0[\x01-\x1f]\0\0\0": (
        "a fastText model, not a file of word vectors. Give the .vec file that came with it, or export one: "
        'gensim.models.fasttext.load_facebook_vectors(path).save_word2vec_format("vectors.vec").'
    ),
    rb"PK\x03\x04": "a zip archive or a workbook. Unpack it or end its name in .zip; save a workbook as CSV.",
}
_MATRIX, _WORDS = "-w.npy", "-vocab.pkl"
"""HistWords' names, after the decade."""


def refuse_foreign(file: File, sample: bytes) -> None:
    path = file.path
    if sample.startswith(b"\x93NUMPY"):
        raise InputError(
            f"{file} is a NumPy array, which holds no words. Use firth.Vectors(words, numpy.load(path)). "
            f"HistWords and others keep the words in a pickled list. {_conversion(path, _words_beside(path))}"
        )
    if path.name.endswith(_WORDS):
        matrix = path.with_name(path.name.removesuffix(_WORDS) + _MATRIX)
        raise InputError(f"{file} is a pickled list of words, as in HistWords. {_conversion(matrix, path)}")
    for signature, description in _FOREIGN.items():
        if re.match(signature, sample, re.DOTALL):
            raise InputError(f"{file} is {description}")


def _words_beside(matrix: Path) -> Path:
    """Only a name vouches that the words are this matrix's. Any other list could fit its length, and be wrong."""
    if matrix.name.endswith(_MATRIX):
        return matrix.with_name(matrix.name.removesuffix(_MATRIX) + _WORDS)
    return Path("YOUR-WORDS.pkl")


def _conversion(matrix: Path, words: Path) -> str:
    """The encoding is for lists that Python 2 wrote."""
    return (
        "Opening a pickle can run any code. If you trust it, convert the two files with this line of Python:\n"
        "import firth, numpy, pathlib, pickle; "
        f"firth.Vectors(pickle.loads(pathlib.Path({str(words)!r}).read_bytes(), encoding='utf-8'), "
        f"numpy.load({str(matrix)!r})).save({f'{matrix}.bin'!r})"
    )
