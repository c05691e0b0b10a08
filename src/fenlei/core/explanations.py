"""Why a scorer gave an answer, and what it learned."""

import re
from dataclasses import dataclass

from fenlei.core.json_values import optional_key
from fenlei.core.messages import Message, tr

# Terms that stand for no word. JSON spells them as these keys in every language, as scripts may read them.
MASKED_TERMS = {
    "(phone number)": Message("(phone number)"),
    "(long number)": Message("(long number)"),
    "(mail address)": Message("(mail address)"),
}
LENGTH_TERM = re.compile(r"\(length ([\d-]+)\)")


def readable_terms(text: str) -> str:
    """With the terms that stand for a text's length or for personal data in the reader's language."""
    for term, name in MASKED_TERMS.items():
        text = text.replace(term, str(name))
    return LENGTH_TERM.sub(lambda found: tr("(length {words})", words=found[1]), text)


@dataclass(frozen=True)
class WeightedTerm:
    term: str
    weight: float


@dataclass(frozen=True)
class Neighbour:
    id: str | None  # known only if examples were kept
    labels: list[str]
    similarity: float  # the cosine, or else 1 / (1 + distance)
    distance: float | None = optional_key()
    title: str | None = optional_key()


@dataclass(frozen=True)
class ColumnShare:
    column: str
    value: float | str | None  # None if it is missing
    share: float  # how far it moved the answer's score


@dataclass(frozen=True)
class Explanation:
    """Of one answer. Each method fills in the parts that it has."""

    terms: list[WeightedTerm] | None = optional_key()
    neighbours: list[Neighbour] | None = optional_key()
    path: list[str] | None = optional_key()  # the tests on the way through a tree
    columns: list[ColumnShare] | None = optional_key()
    baseline: float | None = optional_key()  # the score to which the columns' shares are added
    other_labels: "dict[str, Explanation] | None" = optional_key()  # of an answer that has several, after its first


@dataclass(frozen=True)
class Description:
    """Of a scorer. One that has more to show extends this with its own fields."""

    terms: dict[str, list[WeightedTerm]] | None = optional_key()  # each class's strongest
