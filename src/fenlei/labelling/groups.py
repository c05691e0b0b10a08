"""Groups among a project's unlabelled rows."""

from fenlei.core.arrays import Ints
from fenlei.discovery.groups import find_groups
from fenlei.discovery.pile import NamedGroup
from fenlei.labelling.database import Database
from fenlei.labelling.rounds import Round
from fenlei.labelling.rows import ids_of


def unlabelled_groups(database: Database, latest: Round, count: int | None) -> list[NamedGroup]:
    """Among the rows that the round learned from, which in a large pool are a random part."""
    counted = latest.counted

    def texts(rows: Ints) -> list[str]:
        return [counted.texts[row] for row in counted.rows[rows].tolist()]

    is_open = ~counted.labelled(latest.state.answers).labels.known
    return [
        NamedGroup(group.size, group.terms, group.examples, ids=ids_of(database, counted.rows[group.rows].tolist()))
        for group in find_groups(counted.corpus, texts, rows=is_open, count=count, encoder=counted.encoder)
    ]
