"""Relations from their sources: the built-in ones, Google's, and files, folders or zips."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from firth.base.errors import InputError, SettingsError, some, suggest, warn
from firth.base.files import File, PathLike, files_under
from firth.base.pipes import is_pipe, one_command
from firth.base.settings import as_list
from firth.base.temporary import cache_folder, usual_folder
from firth.relations.readers import BATS_NAME, read_relations
from firth.relations.relation import Relation

_PAIRS = {
    "capital-of": """
        lisbon portugal, madrid spain, paris france, rome italy, berlin germany, vienna austria,
        warsaw poland, athens greece, dublin ireland, oslo norway, stockholm sweden, helsinki finland,
        copenhagen denmark, budapest hungary, brussels belgium, moscow russia, ankara turkey, cairo egypt,
        nairobi kenya, tokyo japan, beijing china, bangkok thailand, tehran iran, baghdad iraq,
        ottawa canada, havana cuba, lima peru, santiago chile, canberra australia, manila philippines""",
    "people-of": """
        portugal portuguese, spain spanish, france french, italy italian, germany german, austria austrian,
        poland polish, greece greek, ireland irish, norway norwegian, sweden swedish, finland finnish,
        denmark danish, hungary hungarian, russia russian, turkey turkish, egypt egyptian, japan japanese,
        china chinese, india indian, canada canadian, mexico mexican, brazil brazilian, cuba cuban""",
    "masculine-feminine": """
        man woman, boy girl, father mother, son daughter, brother sister, husband wife, uncle aunt,
        nephew niece, grandfather grandmother, grandson granddaughter, king queen, prince princess,
        emperor empress, duke duchess, monk nun, god goddess, actor actress, gentleman lady""",
}

BUILTIN = [
    Relation(name, tuple((left, right) for left, right in map(str.split, pairs.split(","))), "built-in")
    for name, pairs in _PAIRS.items()
]


URL = "https://raw.githubusercontent.com/tmikolov/word2vec/20c129af10659f7c50e86e3be406df663beff438/questions-words.txt"
SHA256 = "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36"
_NAME = "questions-words.txt"


def google_file() -> Path:
    import pooch  # Only this rare path pays for importing an HTTP client.

    with suppress(OSError):
        if pooch.file_hash(usual_folder() / _NAME) == SHA256:
            return usual_folder() / _NAME
    cache = cache_folder()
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


NAMED_SOURCES = ("builtin", "google")
PAPER = "chiang2020"
_PAPER_RELATIONS = """
    capital-common-countries capital-world currency city-in-state family gram6-nationality-adjective
    country-capital country-language UK_city-county name-nationality name-occupation
    animal-young animal-sound animal-shelter things-color male-female
    hypernyms-animals hypernyms-misc hyponyms-misc meronyms-substance meronyms-member meronyms-part
    synonyms-intensity synonyms-exact antonyms-gradable antonyms-binary"""

RelationSource = PathLike | Relation


def load_relations(
    sources: RelationSource | Sequence[RelationSource] = "builtin", only: str | Sequence[str] = ()
) -> list[Relation]:
    """Relations from "builtin", "google", files, folders or zips.

    `only` selects by name; "chiang2020" stands for the 26 relations of Chiang et al. (2020).
    """
    with one_command():
        relations = [relation for source in source_list(sources) for relation in _load(source)]
    if twice := [name for name, count in Counter(relation.name for relation in relations).items() if count > 1]:
        raise InputError(f"Two relations are named {some(twice)}. Rename one, or give its source once.")
    return _select(relations, as_list(only)) if only else relations


def source_list(sources: RelationSource | Sequence[RelationSource]) -> list[RelationSource]:
    """Commas separate sources, unless the whole is the name of a file."""
    listed = [sources] if isinstance(sources, str | os.PathLike | Relation) else sources
    return [
        part
        for source in listed
        for part in (as_list(source) if isinstance(source, str) and not Path(source).exists() else [source])
    ]


def _load(source: RelationSource) -> list[Relation]:
    if isinstance(source, Relation):
        return [source]
    if source == "builtin":
        return BUILTIN
    path = google_file() if source == "google" else Path(source)
    if not (path.exists() or is_pipe(path)):
        raise InputError(f"{path} does not exist. Give the path of a relation file, 'google' or 'builtin'.")
    files = [file for _, file in files_under(path)]
    bats = [file for file in files if BATS_NAME.fullmatch(file.plain_name.stem)]
    if not files:
        raise InputError(f"There is no file in {path}. Give a relation file, or a folder of them.")
    if bats and (others := [file.plain_name for file in files if file not in bats and not _describes_bats(file)]):
        warn(f"{path} holds BATS, so only its files are read, and not {some(others)}. Name those separately.")
    return [relation for file in bats or files for relation in read_relations(file)]


def _describes_bats(file: File) -> bool:
    return file.plain_name.stem.lower() in ("metadata", "readme", "license", "licence")


def _select(relations: list[Relation], names: Sequence[str]) -> list[Relation]:
    known = {relation.name.lower(): relation for relation in relations}
    selected = []
    for name in names:
        if name.lower() in known:
            selected.append(known[name.lower()])
        elif name == PAPER:
            wanted = _PAPER_RELATIONS.lower().split()
            found = [known[each] for each in wanted if each in known]
            remedy = f"{PAPER} is 6 Google and 20 BATS relations, and {len(found)} were found. "
            remedy += "For all of them give both sources: --relations google,BATS_3.0"
            if not found:
                raise SettingsError(remedy)
            if len(found) < len(wanted):
                warn(remedy)
            selected += found
        else:
            raise SettingsError(f"There is no relation {name!r}. {suggest(name, [r.name for r in relations])}")
    return list(dict.fromkeys(selected))
