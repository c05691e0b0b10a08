"""Classify files and send the answers on: to the caller, to one file, or to a folder of parts."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from fenlei import formats
from fenlei.core.errors import require
from fenlei.core.keywords import ReadKeywords, RunKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.write_options import Results
from fenlei.decision.drift import find_drift
from fenlei.formats import Data
from fenlei.model.model import Model
from fenlei.prediction.folder import is_folder
from fenlei.prediction.job import PredictionJob
from fenlei.prediction.resumable import ResumableRun
from fenlei.prediction.review import ReviewQueue, rows_to_review
from fenlei.prediction.summary import RunSummary, drift_note
from fenlei.store.atomic import AnyPath, check_output


class Driver:
    """One run of a job. `summary` grows as it goes, and `on_remark` gets each problem and note as it is met."""

    def __init__(
        self,
        job: PredictionJob,
        run_options: RunOptions,
        *,
        review_only: bool = False,
        on_remark: Callable[[Message], object] = lambda remark: None,
    ) -> None:
        self.job, self.run_options, self.review_only, self.on_remark = job, run_options, review_only, on_remark
        self.summary = RunSummary()
        if run_options.cluster is not None:
            require(
                formats.STDIN not in formats.paths_in(job.data),
                Message("--cluster takes files, not standard input. Name them as DATA."),
            )

    def results(self) -> Results:
        """Each batch with its answers, in order; or the rows to review, as one batch."""
        return rows_to_review(self._batches(), self.job.model) if self.review_only else self._batches()

    def write(self, output: AnyPath, *, candidates: bool = False) -> None:
        write_options = replace(self.job.model.write_options, candidates=candidates, with_input=self.review_only)
        on_workers = self.run_options.cluster is not None and bool(formats.paths_in(self.job.data))
        resumable = ResumableRun(self.job, self.run_options, write_options=write_options, on_summary=self._add)
        if is_folder(output):
            resumable.write_folder(Path(output))
            self._check_drift()
        elif on_workers:
            resumable.write_file(Path(output))
            self._check_drift()
        else:
            require(
                self.run_options.cluster is None, Message("A cluster reads files. Save the data, and give its path.")
            )
            self._add(RunSummary(notes=formats.write(self.results(), output, write_options)))

    def _batches(self) -> Results:
        job = self.job
        batches = job.model.stream(job.data, job.read_options, self.run_options, top=job.top, explain=job.explain)
        for records, answers in batches:
            self._add(RunSummary.of(records, answers))
            yield records, answers
        self._check_drift()

    def _check_drift(self) -> None:
        model = self.job.model
        self.summary.drift = find_drift(model.baseline, self.summary.statistics) if model.baseline else None
        if self.summary.drifted:
            self._add(RunSummary(notes=[drift_note(model.training.decision.precision)]))

    def _add(self, summary: RunSummary) -> None:
        for remark in self.summary.add(summary):
            self.on_remark(remark)


def check_destination(output: AnyPath, data: Data, *, review_only: bool) -> None:
    """Refuse an output that cannot work, before any time is spent."""
    paths = formats.paths_in(data)
    if is_folder(output):
        from_files = paths and formats.STDIN not in paths
        require(from_files, Message("An OUT that is a folder takes files, not standard input. Name them as DATA."))
        require(not review_only, Message("--review-only sorts all the rows into one file. Name one, like review.csv."))
    else:
        formats.writer_for(output)
    check_output(output, paths)


@lists_keywords
def predict(
    model: Model,
    data: Data,
    output: AnyPath,
    *,
    top: int | None = None,
    explain: bool = False,
    review_only: bool = False,
    **options: Unpack[RunKeywords],
) -> RunSummary:
    """Classify rows into a file or a folder, in flat memory, as `fenlei predict -o` does.

    Args:
        model: From `train` or `load`.
        data: Files, folders, a data frame, or a list of texts or of records.
        output: A file, whose extension picks the format; or a folder, which gets a file for each part of the input.
        top: How many candidates to list.
        explain: Whether each answer says why.
        review_only: Write only the rows that `review_queue` gives.
        **options: How to read the data and where to run, as for `train`.

    >>> fenlei.predict(fenlei.train("complaints.csv"), "new.csv", "routed.xlsx").rows
    10
    """
    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    require(top is None or top > 0, Message("top must be 1 or more."))
    check_destination(output, data, review_only=review_only)
    job = PredictionJob(model=model, data=data, read_options=read_options, top=top or 3, explain=explain)
    driver = Driver(job, run_options, review_only=review_only)
    driver.write(output, candidates=top is not None)
    return driver.summary


@lists_keywords
def review_queue(
    model: Model, data: Data, *, top: int = 3, explain: bool = False, **options: Unpack[ReadKeywords]
) -> ReviewQueue:
    """The rows that were not accepted, with a random sample of all rows mixed in.

    Args:
        model: From `train` or `load`.
        data: Files, folders, a data frame, or a list of texts or of records.
        top: How many candidates each answer lists.
        explain: Whether each answer says why.
        **options: How to read the data, as for `train`.

    >>> queue = fenlei.review_queue(fenlei.train("complaints.csv"), ["家里的宽带又断了", "???"])
    >>> queue.table.to_pylist(), queue.answers[0].status
    ([{'text': '???', 'label': '', 'sampling': 'uncertain'}], 'no-evidence')
    """
    job = PredictionJob(model=model, data=data, read_options=ReadOptions.only(options), top=top, explain=explain)
    ((records, answers),) = Driver(job, RunOptions(), review_only=True).results()
    return ReviewQueue(records.table, model.typed(answers))
