"""A CPU without wide registers compiles other loops, which must learn the same."""

import os

import numpy as np
import pytest

import firth
from tests.support import in_new_process


@pytest.mark.parametrize(
    "method",
    [firth.Cbow(dim=20, epochs=1), firth.Sgns(dim=20, epochs=1, negatives=7), firth.SvdPpmi(dim=20)],
    ids=lambda method: method.name,
)
def test_vectors_equal_this_cpus(method, planted, tmp_path):
    options = [f"--{name}={value}" for name, value in method.model_dump(exclude_unset=True).items()]
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    in_new_process("train", planted[0].path, "-o", tmp_path / "v.bin", "--method", method.name, *options, env=generic)
    native = method.train(planted[0])
    np.testing.assert_allclose(firth.load_vectors(tmp_path / "v.bin").matrix, native.matrix, atol=1e-3)
