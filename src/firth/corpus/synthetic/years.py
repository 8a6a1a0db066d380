"""Sixty yearbooks, whose sentences each list some things from one walk of life.

From `TURN` on, "mouse" leaves the farm for the office, and "telegram" only becomes rarer. "Bank" belongs with money,
but in the yearbooks of `ANGLING` it also stands by the river.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from firth.corpus.synthetic import PREFIX, write_documents

YEARS, TURN, ANGLING = range(1950, 2010), 1980, (1957, 1973, 1991)
_TOPICS = {
    "farm": "cat barn hay rat cow hen goat pig straw stable fence meadow tractor dog trough shed lamb haystack",
    "office": "keyboard screen printer computer cable desk monitor laptop disk scanner modem file folder plug "
    "router socket speaker webcam",
    "post": "letter stamp postman parcel envelope postcard mailbox courier address seal package postmark sender "
    "note card message receipt sack",
    "money": "loan coin cashier cheque account debt vault interest banker mortgage deposit wallet cash credit "
    "fee ledger budget salary",
    "water": "river boat reed bridge trout willow stream ferry heron current otter weir raft pebble angler mud "
    "rapids oar",
    "music": "violin piano choir drum song flute singer organ trumpet melody harp concert cello guitar band horn "
    "chord conductor",
    "kitchen": "soup kettle bread spoon stove butter pan plate onion salt knife bowl cake sugar ladle pot flour cup",
    "court": "judge jury lawyer witness verdict trial oath prisoner statute appeal bailiff clerk sentence "
    "evidence dock plea gavel warrant",
    "hospital": "doctor nurse patient fever ward surgeon pill bandage clinic wound syringe stretcher vaccine "
    "cough splint chart dose crutch",
    "school": "teacher pupil lesson chalk classroom exam pencil homework textbook satchel ruler essay bell atlas "
    "blackboard grade playground notebook",
    "sky": "cloud rain storm wind sun thunder snow fog rainbow frost moon lightning breeze hail star mist gale dew",
    "railway": "train station ticket platform engine carriage track porter signal tunnel whistle passenger "
    "timetable luggage wagon siding guard fare",
}
_PATTERNS = (
    "We wrote about the {}, the {} and the {}, and then about the {} and the {}.",
    "There was talk of the {} and the {}, of the {}, the {} and the {}.",
    "She remembered the {}, the {}, the {} and the {}, but not the {}.",
    "After the {} and the {} came the {}, the {} and the {}.",
    "He asked about the {} and the {}, and heard of the {}, the {} and the {}.",
)
_THINGS, _STRAYING = 5, 0.1


def write_years(folder: Path) -> Path:
    chance = random.Random(1)

    def guests(year: int) -> dict[str, tuple[str, float]]:
        late = year >= TURN
        usual = {"office" if late else "farm": ("mouse", 0.3), "post": ("telegram", 0.2 if late else 0.5)}
        return usual | {"money": ("bank", 0.05)} | ({"water": ("bank", 0.9)} if year in ANGLING else {})

    return write_documents(
        folder / f"{PREFIX}years.jsonl",
        (({"title": "Yearbook", "year": year}, _sentences(chance, guests(year))) for year in YEARS),
    )


def _sentences(chance: random.Random, guests: dict[str, tuple[str, float]]) -> Iterator[str]:
    """One document's. As in real text, documents differ in their favourite topics and words.

    `guests` gives some topics a further word, and its chance to be in each of their sentences.
    """
    topics = {name: words.split() for name, words in _TOPICS.items()}
    weights = {name: [chance.gammavariate(2, 1 / (n + 3)) for n in range(len(own))] for name, own in topics.items()}
    for own in topics:
        for _ in range(round(chance.gammavariate(6, 4))):
            words = [guests[own][0]] if own in guests and chance.random() < guests[own][1] else []
            while len(words) < _THINGS:
                topic = chance.choice(list(topics)) if chance.random() < _STRAYING else own
                words += [word for word in chance.choices(topics[topic], weights[topic]) if word not in words]
            chance.shuffle(words)
            yield chance.choice(_PATTERNS).format(*words)
