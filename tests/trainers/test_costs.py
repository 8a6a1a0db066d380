from types import SimpleNamespace

import pytest

import firth
from firth.trainers import costs
from firth.views.view import View


@pytest.mark.parametrize("name", ["weighted_counts", "dense_product"])
def test_an_estimate_leaves_out_the_time_to_compile(name, planted, monkeypatch):
    """The clock stands still, but for an hour in the first call."""
    original, calls = getattr(costs, name), []
    monkeypatch.setattr(costs, name, lambda *arguments: calls.append(1) or original(*arguments))
    monkeypatch.setattr(costs, "time", SimpleNamespace(perf_counter=lambda: 3600 * bool(calls)))
    assert costs.seconds_for(firth.SvdPpmi(dim=20), View.whole(planted[0])) == 0 and calls
