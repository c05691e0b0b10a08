"""Which class numbers are long enough to shelve by. The library's own records say how far it takes each subject."""

from collections import Counter
from collections.abc import Mapping

from fenlei.taxonomy.taxonomy import Taxonomy

MIN_SHARE = 0.25  # of the records at or below a number, those that must have just that number


def shelf_numbers(taxonomy: Taxonomy, records: Mapping[str, int]) -> tuple[str, ...]:
    """`records` counts each class's own. A class that only the scheme knows has none, and must have no class below it.

    >>> shelf_numbers(Taxonomy("clc"), {"TP3": 1, "TP311.13": 20, "TP312": 30, "R5": 9, "Z": 4})
    ('R5', 'TP311.13', 'TP312')
    """
    below: Counter[str] = Counter()
    for number, count in records.items():
        for ancestor in taxonomy.path(number)[:-1]:
            below[ancestor] += count

    def is_complete(number: str) -> bool:
        own = records[number]
        is_only_letters = (taxonomy.notation(number) or number).isalpha()
        is_usual_end = own >= MIN_SHARE * (own + below[number]) if own else number not in below
        return is_usual_end and not is_only_letters

    return tuple(sorted(filter(is_complete, records)))
