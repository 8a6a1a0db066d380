"""Install a fresh wheel, and the last commit by its git URL, outside the checkout, and run the demo with each.

The user who runs the demo can write neither to the installation nor to their home. For root, who can write
anywhere, `nobody` stands in, and must be able to run this Python.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
USER = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*command: object, **options: object) -> None:
    subprocess.run([str(part) for part in command], check=True, **options)


def check(source: str, folder: Path) -> None:
    venv, home, work = folder / "venv", folder / "home", folder / "work"
    run(sys.executable, "-m", "venv", venv)
    pip = venv / "bin/python", "-m", "pip", "--quiet"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
        (source,) = map(str, folder.glob("*.whl"))
    run(*pip, "install", source)
    home.mkdir()
    work.mkdir()
    run("chmod", "-R", "a+rX,a-w", folder)
    work.chmod(0o777)
    run(venv / "bin/firth", "demo", cwd=work, env={"HOME": str(home), "TMPDIR": str(work)}, **USER)
    for study in ("ablate", "reliability", "compare", "associate", "attribute"):
        assert (work / "firth-demo" / study / "report.html").stat().st_size
    assert not any(venv.rglob("*.nbc")) and not any(home.iterdir()), "The user could write after all."
    print(f"The demo ran from {source}.", flush=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)  # Else pip may find the checkout, and take Firth for installed.
    for each in ("wheel", f"git+{CHECKOUT.as_uri()}"):
        with tempfile.TemporaryDirectory() as place:
            check(each, Path(place))
