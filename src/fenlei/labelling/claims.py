"""Handing out rows, so that two people never get the same one and a steady share is random."""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from typing import NamedTuple

from fenlei.core.records import RANDOM, UNCERTAIN
from fenlei.engine.threads import slices
from fenlei.labelling.database import Database

RANDOM_SHARE = 1 / 2
CLAIM_SECONDS = 15 * 60  # after which the rows of someone who has left go to others
ROWS_A_QUERY = 200


class Claim(NamedTuple):
    row: int
    chosen: str


def claim_rows(database: Database, count: int, *, person: str, ranking: Sequence[int]) -> list[Claim]:
    """`ranking` holds the rows that would teach most, best first. Where it has no more, all rows are random."""
    with database.transaction():
        now = time.time()
        database.run("UPDATE claims SET until = ? WHERE person = ? AND until > ?", now + CLAIM_SECONDS, person, now)
        handed_out = database.value(
            "SELECT (SELECT count(*) FROM answers) + (SELECT count(*) FROM claims WHERE until > ?)", now
        )
        uncertain, claims = _free_among(database, ranking, now), list[Claim]()
        drawn = iter(_free_by_draw(database, count, now))
        taken: set[int] = set()
        for turn in range(handed_out, handed_out + count):
            is_random_turn = ceil((turn + 1) * RANDOM_SHARE) > ceil(turn * RANDOM_SHARE)
            row = None if is_random_turn else next((row for row in uncertain if row not in taken), None)
            chosen = RANDOM if row is None else UNCERTAIN
            if row is None and (row := next((row for row in drawn if row not in taken), None)) is None:
                break
            taken.add(row)
            claims.append(Claim(row, chosen))
        database.run_each(
            "INSERT OR REPLACE INTO claims VALUES (NULL, ?, ?, ?, ?)",
            ((row, person, chosen, now + CLAIM_SECONDS) for row, chosen in claims),
        )
        return claims


def claim_first(database: Database, claim: Claim, person: str) -> None:
    """Give a row back to a person, before the others that they hold."""
    database.run(
        "INSERT OR REPLACE INTO claims VALUES ((SELECT min(number) - 1 FROM claims), ?, ?, ?, ?)",
        *(claim.row, person, claim.chosen, time.time() + CLAIM_SECONDS),
    )


def held_by(database: Database, person: str) -> list[Claim]:
    """Renews the claims too. One that has run out is still the person's, until someone else is given the row."""
    with database.transaction():
        now = time.time()
        ending = "person = ? AND until < ?"
        database.run(
            f"UPDATE claims SET until = ? WHERE {ending}", now + CLAIM_SECONDS, person, now + CLAIM_SECONDS / 2
        )
        found = database.run("SELECT row, chosen FROM claims WHERE person = ? ORDER BY number", person)
        return [Claim(*claim) for claim in found]


def release(database: Database, person: str) -> None:
    """The claims stay, so that a label which is given later still knows how its row was chosen."""
    database.run("UPDATE claims SET until = 0 WHERE person = ?", person)


def first_free(database: Database, rows: Sequence[int], count: int) -> list[int]:
    """The first of these rows that are neither answered nor claimed."""
    return list(islice(_free_among(database, rows, time.time()), count))


def _free_by_draw(database: Database, count: int, now: float) -> list[int]:
    return database.column(
        "SELECT number FROM rows WHERE draw NOT NULL AND number NOT IN (SELECT row FROM answers)"
        " AND number NOT IN (SELECT row FROM claims WHERE until > ?) ORDER BY draw LIMIT ?",
        *(now, count),
    )


def _free_among(database: Database, rows: Sequence[int], now: float) -> Iterator[int]:
    for part in slices(len(rows), ROWS_A_QUERY):
        free = database.value(
            "SELECT json_group_array(value) FROM json_each(?) WHERE value NOT IN (SELECT row FROM answers)"
            " AND value NOT IN (SELECT row FROM claims WHERE until > ?)",
            *(json.dumps(list(rows[part])), now),
        )
        yield from json.loads(free)
