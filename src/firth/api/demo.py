"""Every study, on a synthetic corpus."""

from pathlib import Path
from typing import Any

from firth.api.studies import ablate, associate, attribute, compare, reliability
from firth.corpus.synthetic import TURN, write_demo_inputs, write_demo_sources, write_demo_years
from firth.errors import check_positive
from firth.files import MARKER, PathLike
from firth.output import check_output, write_json
from firth.progress import Progress, silent
from firth.report.writing import StudyResult

_KIND, _FORMAT_VERSION = "demo", 1


def demo(
    output: PathLike = "firth-demo", *, jobs: int | None = None, progress: Progress = silent
) -> dict[str, StudyResult]:
    """Generate text with planted answers, and run each study on it in a folder of the study's name."""
    check_positive(jobs=jobs)
    folder = Path(output)
    check_output(folder, _KIND, _FORMAT_VERSION)
    write_json(folder / MARKER, {"kind": _KIND, "format_version": _FORMAT_VERSION})
    text, relations = write_demo_inputs(folder / "inputs")
    years, sources = write_demo_years(folder / "inputs"), write_demo_sources(folder / "inputs")
    common: dict[str, Any] = {"dim": 48, "jobs": jobs, "progress": progress}
    scored: dict[str, Any] = common | {"relations": relations}
    pairs = "changed:former,changed:latter,thinned:latter"
    return {
        "ablate": ablate(text, folder / "ablate", epochs=20, seeds=3, strategies="remove,replace,placebo", **scored),
        "reliability": reliability(text, folder / "reliability", anchors=500, **scored),
        "compare": compare(years, folder / "compare", by="year", split=TURN, words="changed,thinned", **common),
        "associate": associate(years, folder / "associate", by="year", every=10, pairs=pairs, **common),
        "attribute": attribute(sources, folder / "attribute", pairs="bank:river", **common),
    }
