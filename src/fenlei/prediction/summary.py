"""What there is to say about some classified rows."""

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice

from fenlei.core.messages import Message, tr
from fenlei.core.notes import jobs
from fenlei.core.notes.places import PROBLEM_AT, STANDARD_INPUT
from fenlei.core.predictions import STATUSES, UNFAMILIAR, Predictions
from fenlei.core.records import Records
from fenlei.core.summaries import SOURCES_SHOWN, ColumnsRead
from fenlei.decision.drift import AnswerStatistics, Drift

PROBLEMS_SHOWN = 3
STATUS_COUNTS = {
    "accepted": Message("{rows:,} accepted"),
    "review": Message("{rows:,} review"),
    "no-evidence": Message("{rows:,} no-evidence"),
}


@dataclass
class RunSummary:
    """`counts` has the rows, those of each status, the unfamiliar ones, and those with a problem."""

    counts: dict[str, int] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)  # the first few
    notes: list[Message] = field(default_factory=list)
    columns_read: list[ColumnsRead] = field(default_factory=list)  # for each file or sheet
    statistics: AnswerStatistics = field(default_factory=AnswerStatistics)
    drift: Drift | None = None  # once all the rows are in, if the model has validation figures

    @classmethod
    def of(cls, records: Records, answers: Predictions) -> "RunSummary":
        statuses = {name: int((answers.status == code).sum()) for code, name in enumerate(STATUSES)}
        unfamiliar = int((answers.reasons == UNFAMILIAR).sum())
        first_problems = islice(answers.problems.items(), PROBLEMS_SHOWN)
        return cls(
            {"rows": len(answers), **statuses, "unfamiliar": unfamiliar, "problems": len(answers.problems)},
            [PROBLEM_AT(place=records.place(row), problem=problem) for row, problem in first_problems],
            notes=list(records.notes),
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
        counts = Counter(self.counts)
        statuses = {name: words(rows=counts[name]) for name, words in STATUS_COUNTS.items() if counts[name]}
        if counts["unfamiliar"]:
            statuses["review"] = Message(
                "{rows:,} review ({unfamiliar:,} unfamiliar)", rows=counts["review"], unfamiliar=counts["unfamiliar"]
            )
        clauses = list(statuses.values())
        if self.problems:
            clauses.append(Message("{count:,} problem", "{count:,} problems", count=counts["problems"]))
        if self.drifted:
            clauses.append(Message("drift found"))
        line = tr("{count:,} row", "{count:,} rows", count=self.rows)
        if not clauses:
            return line
        details = reduce(lambda before, clause: Message("{before}, {clause}", before=before, clause=clause), clauses)
        return tr("{rows}, {details}", rows=line, details=details)

    def add(self, other: "RunSummary") -> list[Message]:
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
            [each.message for each in shown if each.source != STANDARD_INPUT]
            + problems
            + [Message("Note: {note}", note=note) for note in notes]
        )


def drift_note(precision: float | None) -> Message:
    return jobs.DRIFT_FROM_PRECISION(precision=precision) if precision else jobs.DRIFT_FROM_ACCURACY
