"""What there is to say about some classified rows."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from fenlei.core.errors import counted
from fenlei.core.predictions import STATUSES, Predictions
from fenlei.core.records import Records

PROBLEMS_SHOWN = 3


@dataclass
class RunSummary:
    """`counts` has the rows, those of each status, and those with a problem."""

    counts: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # the first few
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, records: Records, answers: Predictions) -> "RunSummary":
        statuses = {name: int((answers.status == code).sum()) for code, name in enumerate(STATUSES)}
        return cls(
            {"rows": len(answers), **statuses, "problems": len(answers.problems)},
            [f"{records.place(row)}: {answers.problems[row]}" for row in islice(answers.problems, PROBLEMS_SHOWN)],
            list(records.notes),
        )

    @property
    def rows(self) -> int:
        return self.counts.get("rows", 0)

    def __str__(self) -> str:
        statuses = [f"{self.counts[name]:,} {name}" for name in STATUSES if self.counts.get(name)]
        problems = [counted(self.counts["problems"], "problem")] if self.problems else []
        return ", ".join([counted(self.rows, "row"), *statuses, *problems])

    def add(self, other: "RunSummary") -> list[str]:
        """Take in later rows, and give the remarks that are new."""
        problems = other.problems[: PROBLEMS_SHOWN - len(self.problems)]
        notes = [note for note in dict.fromkeys(other.notes) if note not in self.notes]
        counts = Counter(self.counts)
        counts.update(other.counts)
        self.counts, self.problems, self.notes = dict(counts), self.problems + problems, self.notes + notes
        return problems + [f"Note: {note}" for note in notes]
