"""Encoding the pool's sample in the background."""

from threading import Condition, Thread

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.engine.threads import slices

FIRST_ENCODED_ROWS = 1000  # with fewer, the terms serve alone
TEXTS_A_STEP = 50


class Encoding:
    """Fills the encoder's cache with the sample's vectors, on a thread of its own. Training then finds them there."""

    def __init__(self, name: str, texts: list[str]) -> None:
        self.name, self.texts = name, texts
        self.resolved_name: str | None = None  # what "auto" stands for
        self.done = 0
        self.error: Exception | None = None
        self._stopped = False
        self._progress = Condition()
        self.thread = Thread(target=self._run, name="fenlei-encoding", daemon=True)
        self.thread.start()

    @property
    def usable_rows(self) -> int:
        """How many to train with. It grows by doubling, so that the rows are not counted anew at every step."""
        done = self.done
        if done == len(self.texts):
            return done
        doublings = (done // FIRST_ENCODED_ROWS).bit_length() - 1
        return FIRST_ENCODED_ROWS << doublings if done >= FIRST_ENCODED_ROWS else 0

    def wait_for(self, rows: int) -> None:
        rows = min(rows, len(self.texts))
        with self._progress:
            self._progress.wait_for(lambda: self.done >= rows or self.error)
        if self.error:
            raise self.error

    def stop(self) -> None:
        self._stopped = True

    def _run(self) -> None:
        try:
            from fenlei.features.embedding.encoder import Encoder
            from fenlei.training.embedding import SAMPLED_TEXTS

            encoder = Encoder.open(self.name, self.texts[:SAMPLED_TEXTS])
            self.resolved_name = encoder.name
            for step in slices(len(self.texts), TEXTS_A_STEP):
                if self._stopped:
                    raise InputError(Message("The encoding was stopped, since the project was closed or changed."))
                self.done += len(encoder.embed(self.texts[step]))
                self._notify()
        except Exception as error:  # whoever waits for the vectors raises it
            self.error = error
            self._notify()

    def _notify(self) -> None:
        with self._progress:
            self._progress.notify_all()
