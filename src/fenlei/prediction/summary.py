"""What there is to say about some classified rows."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from fenlei.core.errors import counted
from fenlei.core.notes.places import STANDARD_INPUT
from fenlei.core.predictions import STATUSES, UNFAMILIAR, Predictions
from fenlei.core.records import Records
from fenlei.core.summaries import SOURCES_SHOWN, ColumnsRead
from fenlei.decision.drift import AnswerStatistics, Drift

PROBLEMS_SHOWN = 3


@dataclass
class RunSummary:
    """`counts` has the rows, those of each status, the unfamiliar ones, and those with a problem."""

    counts: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # the first few
    notes: list[str] = field(default_factory=list)
    columns_read: list[ColumnsRead] = field(default_factory=list)  # for each file or sheet
    statistics: AnswerStatistics = field(default_factory=AnswerStatistics)
    drift: Drift | None = None  # once all the rows are in, if the model has validation figures

    @classmethod
    def of(cls, records: Records, answers: Predictions) -> "RunSummary":
        statuses = {name: int((answers.status == code).sum()) for code, name in enumerate(STATUSES)}
        unfamiliar = int((answers.reasons == UNFAMILIAR).sum())
        return cls(
            {"rows": len(answers), **statuses, "unfamiliar": unfamiliar, "problems": len(answers.problems)},
            [f"{records.place(row)}: {answers.problems[row]}" for row in islice(answers.problems, PROBLEMS_SHOWN)],
            notes=list(records.notes),  # type: ignore[arg-type]
            columns_read=list(answers.columns_read),
            statistics=AnswerStatistics.of_answers(answers),
        )

    @property
    def rows(self) -> int:
        return self.counts.get("rows", 0)

    @property
    def drifted(self) -> bool | None:
        return self.drift.drifted if self.drift else None

    def __str__(self) -> str:
        statuses = {name: f"{self.counts[name]:,} {name}" for name in STATUSES if self.counts.get(name)}
        if self.counts.get("unfamiliar"):
            statuses["review"] += f" ({self.counts['unfamiliar']:,} unfamiliar)"
        problems = [counted(self.counts["problems"], "problem")] if self.problems else []
        drift = ["drift found"] if self.drifted else []
        return ", ".join([counted(self.rows, "row"), *statuses.values(), *problems, *drift])

    def add(self, other: "RunSummary") -> list[str]:
        """Take in later rows, and give the remarks that are new."""
        problems = other.problems[: PROBLEMS_SHOWN - len(self.problems)]
        notes = [note for note in dict.fromkeys(other.notes) if note not in self.notes]
        counts = Counter(self.counts)
        counts.update(other.counts)
        self.counts, self.problems, self.notes = dict(counts), self.problems + problems, self.notes + notes
        self.statistics += other.statistics
        read = [each for each in other.columns_read if each not in self.columns_read[-1:]]
        shown = read[: max(SOURCES_SHOWN - len(self.columns_read), 0)]
        self.columns_read += read
        return (
            [str(each) for each in shown if each.source != STANDARD_INPUT]
            + problems
            + [f"Note: {note}" for note in notes]
        )


def drift_note(precision: float | None) -> str:
    if precision:
        return (
            "These rows differ from those that the model was validated on, "
            f"so its promised precision of {precision:g} may not hold. `fenlei drift` shows how."
        )
    return (
        "These rows differ from those that the model was validated on, "
        "so the accuracy measured in training may not hold. `fenlei drift` shows how."
    )
