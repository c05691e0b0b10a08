"""Keeps a project's model up to date, on the caller's thread or in the background."""

import time
from itertools import islice
from threading import Lock, Thread

from fenlei.core.errors import require
from fenlei.core.features import MAX_ENCODED_ROWS
from fenlei.core.messages import Message
from fenlei.labelling.database import Database
from fenlei.labelling.encoding import Encoding
from fenlei.labelling.rounds import CountedRows, Round, State, train_round
from fenlei.labelling.sample import MAX_ROWS, read_sample, read_texts

STOP_SECONDS = 10  # to wait for work in the background, such as a download


class Learner:
    def __init__(self, database: Database) -> None:
        self.latest: Round | None = None
        self.error: Exception | None = None  # of the last round in the background
        self.encoding: Encoding | None = None
        self._database = database
        self._sample: dict[int, str] = {}
        self._sample_key: object = None
        self._attempted: tuple[int, int] | None = None  # the revision and the encoded rows of the last round
        self._rest_until = 0.0
        self._thread: Thread | None = None
        self._training, self._sampling, self._starting = Lock(), Lock(), Lock()

    @property
    def is_training(self) -> bool:
        return self._training.locked()

    @property
    def has_rows(self) -> bool:
        """Whether there is a pool, or a labelled row outside it."""
        in_pool = "SELECT 1 FROM rows WHERE draw NOT NULL"
        labelled = "SELECT 1 FROM answers JOIN labels ON number = label WHERE classes NOT NULL"
        return bool(self._database.value(f"SELECT EXISTS ({in_pool}) OR EXISTS ({labelled})"))

    def current(self, encoded_rows: int) -> Round:
        """A round that knows every label. With an encoder, it waits until this many of the pool's rows are encoded."""
        require(self.has_rows, Message("The project has no rows yet. Add a file of texts first."))
        self._read_sample()
        if self.encoding and encoded_rows:
            self.encoding.wait_for(encoded_rows)
        return self._train()

    def refresh(self) -> None:
        """Start a round in the background, if there is something new to learn. It returns at once."""
        with self._starting:
            is_busy = (self._thread and self._thread.is_alive()) or time.monotonic() < self._rest_until
            if not is_busy and self._attempted != self._progress():
                self._thread = Thread(target=self._train_in_background, name="fenlei-training", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._rest_until = float("inf")
        if self._thread:
            self._thread.join(STOP_SECONDS)
        if self.encoding:
            self.encoding.stop()
            self.encoding.thread.join(STOP_SECONDS)

    def _progress(self) -> tuple[int, int]:
        return self._database.revision, self.encoding.usable_rows if self.encoding else 0

    def _train_in_background(self) -> None:
        start = time.monotonic()
        try:
            self._attempted = self._progress()
            self._read_sample()
            self._train()
        except Exception as error:  # labelling goes on with the last model, and the status says what went wrong
            self.error = error
        # It rests as long as it worked, so that a laptop stays cool.
        self._rest_until = max(self._rest_until, 2 * time.monotonic() - start)

    def _train(self) -> Round:
        with self._training:
            state, encoding = State.read(self._database), self.encoding
            encoded_rows = encoding.usable_rows if encoding else 0
            self._attempted = state.revision, encoded_rows
            encoder = encoding.resolved_name if encoding and encoded_rows else None
            counted = self._counted(state, encoder, size=encoded_rows or len(self._sample))
            if not (self.latest and self.latest.counted is counted and self.latest.state.revision == state.revision):
                self.latest = train_round(self._database, state, counted)
            self.error = None
            return self.latest

    def _counted(self, state: State, encoder: str | None, *, size: int) -> CountedRows:
        texts = dict(islice(self._sample.items(), size))
        outside = sorted(row for row in state.answers.labels if row not in texts)
        counted = self.latest.counted if self.latest else None
        if counted and counted.encoder == encoder and list(counted.texts) == [*texts, *outside]:
            return counted
        return CountedRows.of(texts | read_texts(self._database, outside), encoder)

    def _read_sample(self) -> None:
        """Again whenever the pool or the encoder has changed."""
        with self._sampling:
            encoder = self._database.settings.encoder
            key = encoder, self._database.value("SELECT max(number) FROM sources")
            if key == self._sample_key:
                return
            if self.encoding:
                self.encoding.stop()
            self._sample = read_sample(self._database, MAX_ENCODED_ROWS if encoder else MAX_ROWS)
            self.encoding = Encoding(encoder, list(self._sample.values())) if encoder and self._sample else None
            self._sample_key = key
