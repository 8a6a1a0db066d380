"""The Google analogy file (Mikolov et al. 2013, Apache-2.0), downloaded once and pinned by its hash."""

import os
from contextlib import suppress
from pathlib import Path

from firth.caches import can_write, spare_cache
from firth.errors import InputError

URL = "https://raw.githubusercontent.com/tmikolov/word2vec/20c129af10659f7c50e86e3be406df663beff438/questions-words.txt"
SHA256 = "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36"
_NAME = "questions-words.txt"


def google_file() -> Path:
    import pooch  # Only this rare path pays for importing an HTTP client.

    cache = Path(os.environ.get("FIRTH_CACHE") or pooch.os_cache("firth"))
    with suppress(OSError):
        if pooch.file_hash(cache / _NAME) == SHA256:
            return cache / _NAME
    if not can_write(cache):
        cache = spare_cache() or cache
    downloader = pooch.HTTPDownloader(timeout=20)
    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", _NAME, cache, downloader=downloader))
    except OSError as error:
        cause = f"could not be downloaded ({type(error).__name__})"
    except ValueError:
        cause = "was downloaded, but does not have the expected hash"
    raise InputError(
        f"The Google analogy file {cause}. Get it from {URL} and give its path: --relations questions-words.txt"
    )
