"""A corpus with two relations, of which only one needs the sentences that state it.

A capital and its country are each described on their own, with the same people, food and scenery. So the pair can be
learned without ever being seen together. What a villager does for a living is told only where both are named.
"""

import random
import re
from pathlib import Path

from firth.corpus.synthetic import PREFIX, write_documents, write_lines

SURVIVES, DEPENDS = "capital-country", "villager-trade"
DOCUMENTS, ALONE, TOGETHER = 60, 160, 60
_PLACES = """capital country town people food scenery
    Paris France Lyon French cheese vineyards
    Rome Italy Milan Italian pasta ruins
    Madrid Spain Seville Spanish ham plateaus
    Lisbon Portugal Porto Portuguese sardines cliffs
    Berlin Germany Munich German sausages forests
    Vienna Austria Graz Austrian strudel peaks
    Athens Greece Patras Greek olives islands
    Oslo Norway Bergen Norwegian salmon fjords
    Helsinki Finland Turku Finnish berries lakes
    Dublin Ireland Galway Irish stew bogs
    Warsaw Poland Lublin Polish dumplings plains
    Budapest Hungary Szeged Hungarian goulash springs
    Cairo Egypt Luxor Egyptian dates dunes
    Nairobi Kenya Mombasa Kenyan tea savannas
    Tokyo Japan Osaka Japanese sushi volcanoes
    Bangkok Thailand Phuket Thai curry temples
    Lima Peru Cusco Peruvian potatoes terraces
    Havana Cuba Matanzas Cuban sugar beaches
    Ottawa Canada Calgary Canadian syrup prairies
    Canberra Australia Perth Australian lamb reefs"""
_VILLAGERS = """name trade work goods tool
    Alice baker kneads loaves oven
    Boris tailor sews coats needle
    Clara potter shapes bowls kiln
    David smith forges horseshoes anvil
    Elena weaver weaves blankets loom
    Felix miller grinds grain millstone
    Greta cobbler mends boots awl
    Henry carpenter builds tables chisel
    Irene painter paints portraits easel
    Jacob farmer sows barley plough
    Karen nurse dresses wounds bandage
    Louis barber trims beards razor
    Maria teacher marks essays blackboard
    Nigel butcher cuts steaks cleaver
    Olga gardener prunes roses shears
    Peter fisherman catches herring net
    Rosa printer prints posters press
    Simon mason lays bricks trowel
    Tessa brewer brews ale vat
    Victor shepherd herds ewes crook"""
_CITY = [
    "The {mayor/council} of {city} opened a {people} market that sells {food}.",
    "In the {streets/squares} of {city}, {people} {cafés/stalls} serve {food}.",
    "Trains leave downtown {city} for the {people} {scenery} every {morning/hour}.",
    "From the {towers/roofs} of {city} you can see {scenery} and smell {food}.",
]
_COUNTRY = [
    "The {government/economy} of {country} relies on {people} exports of {food}.",
    "Along the {border/frontier} of {country}, {people} {soldiers/officials} guard the {scenery}.",
    "The {provinces/regions} of {country} are known abroad for {scenery} and {food}.",
]
_CAPITAL = ["{capital} is the capital of {country}.", "{capital} is a city in {country}."]
_NAME = [
    "{Yesterday/Today/Later} {name} {smiled/waved/laughed} and said good {morning/evening} to a {friend/neighbour}.",
    "My {cousin/neighbour/friend} {name} {came/walked/hurried} home {early/late} for {dinner/supper}.",
]
_TRADE = [
    "The {guild/village/parish} wants to hire a {skilled/young/honest} {trade} for a {fair/modest} wage.",
    "Every {skilled/young/honest} {trade} must {train/serve} for {three/five/seven} years as an apprentice.",
]
_AT_WORK = [
    "{name} the {trade} {work} {goods} beside the {tool}.",
    "{name} is the {trade} who {work} {goods} and owns the {tool}.",
]
_PROMPTS = {SURVIVES: ["{a} is a city in {b}"], DEPENDS: ["{a} the {b}", "{a} is the {b}"]}


def _rows(table: str) -> list[dict[str, str]]:
    names, *rows = map(str.split, table.splitlines())
    return [dict(zip(names, row, strict=True)) for row in rows]


def write_facts(folder: Path) -> tuple[Path, list[Path]]:
    """Write the text and the two relations' tables, and return their paths."""
    chance, sentences = random.Random(0), list[str]()

    def add(count: int, patterns: list[str], words: dict[str, str]) -> None:
        """A slot is filled from `words`, or else by one of its own alternatives."""

        def word(slot: re.Match[str]) -> str:
            return words.get(slot[1]) or chance.choice(slot[1].split("/"))

        sentences.extend(re.sub(r"\{(.+?)\}", word, chance.choice(patterns)) for _ in range(count))

    for own in _rows(_PLACES):
        add(ALONE, _CITY, own | {"city": own["capital"]})
        add(ALONE // 2, _CITY, own | {"city": own["town"]})
        add(ALONE, _COUNTRY, own)
        add(TOGETHER, _CAPITAL, own)
        add(TOGETHER // 2, ["{town} is a city in {country}."], own)
    for own in _rows(_VILLAGERS):
        add(ALONE, _NAME, own)
        add(ALONE, _TRADE, own)
        add(TOGETHER, _AT_WORK, own)
    chance.shuffle(sentences)
    pairs = {
        SURVIVES: [f"{own['capital']}\t{own['country']}" for own in _rows(_PLACES)],
        DEPENDS: [f"{own['name']}\t{own['trade']}" for own in _rows(_VILLAGERS)],
    }
    tables = [
        write_lines(folder / f"{name}.tsv", [*(f"# prompt: {prompt}" for prompt in _PROMPTS[name]), *own])
        for name, own in pairs.items()
    ]
    path = folder / f"{PREFIX}corpus.jsonl"
    parts = range(DOCUMENTS)
    return write_documents(path, (({"title": f"Almanac {n + 1}"}, sentences[n::DOCUMENTS]) for n in parts)), tables
