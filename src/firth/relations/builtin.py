"""The default relations: a small English set of plain facts, compiled by a language model for Firth."""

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
