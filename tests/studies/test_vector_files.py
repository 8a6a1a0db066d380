import numpy as np
import pytest

import firth

WORDS = ["Paris", *(f"w{i}" for i in range(59))]


@pytest.fixture
def matrix():
    return np.random.default_rng(0).standard_normal((60, 8))


def test_a_rotated_and_reordered_copy_agrees_and_an_unrelated_file_does_not(matrix, tmp_path, cli):
    rotation = np.linalg.qr(matrix[:8])[0]
    firth.Vectors(WORDS, matrix).save(tmp_path / "a.bin")
    firth.Vectors(["extra", *WORDS[::-1]], [matrix[0] @ rotation, *(matrix @ rotation)[::-1]]).save(
        tmp_path / "b.vec.gz"
    )
    firth.Vectors(WORDS, np.roll(matrix, 7, axis=0)).save(tmp_path / "c.txt")
    printed = cli(
        "reliability",
        "--vectors",
        f"{tmp_path}/a.bin,{tmp_path}/b.vec.gz",
        "--words",
        "paris",
        "-o",
        tmp_path / "same",
        "--no-report",
    )
    assert "Only the 60 in all of them" in printed.err
    same = firth.run(tmp_path / "same/study.toml", tmp_path / "again", jobs=1)
    assert set(same.table.reliability) == {1} and "neighbours of “Paris”" in same.report.read_text()
    other = firth.reliability(
        None, tmp_path / "other", vectors=[tmp_path / "a.bin", tmp_path / "c.txt"], jobs=1, report=False
    )
    assert other.table.reliability.max() < 0.3


def test_a_changed_file_is_read_again(matrix, tmp_path):
    paths = [tmp_path / "a.bin", tmp_path / "b.bin"]
    scores = []
    for shift in (0, 7):
        for path, rows in zip(paths, (matrix, np.roll(matrix, shift, axis=0)), strict=True):
            firth.Vectors(WORDS, rows).save(path)
        scores.append(
            firth.reliability(None, tmp_path / "out", vectors=paths, jobs=1, report=False).table.reliability.max()
        )
    assert scores[0] == 1 and scores[1] < 0.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a corpus"),
        ("--vectors a.bin", "two or more"),
        ("--vectors a.bin,b.bin --dim 3", "dim cannot apply"),
        ("text.txt --vectors a.bin,b.bin", "need no corpus"),
        ("text.txt --limit 5", "limit cannot apply"),
    ],
)
def test_options_that_do_not_go_together(cli, tmp_path, arguments, message):
    assert message in cli("reliability", *arguments.split(), "-o", tmp_path / "out", status=2).err
