from types import SimpleNamespace

import pytest

import firth
from firth.methods import costs
from firth.methods.counts import method as counting
from firth.methods.svd_ppmi import method as svd_ppmi
from firth.methods.training import Training
from firth.views.view import View


@pytest.mark.parametrize(("module", "name"), [(counting, "view_counts"), (svd_ppmi, "projected")])
def test_an_estimate_leaves_out_the_time_to_compile(module, name, planted, monkeypatch):
    """The clock stands still, but for an hour in the first call."""
    original, calls = getattr(module, name), []
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(1) or original(*arguments))
    monkeypatch.setattr(costs, "time", SimpleNamespace(perf_counter=lambda: 3600 * bool(calls)))
    method, view = firth.SvdPpmi(dim=20), View.whole(planted[0])
    assert method._seconds(Training(view, method._vocabulary(view), 1)) == 0 and calls
