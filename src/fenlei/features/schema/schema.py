"""All that the schema step settled about a user's table."""

from dataclasses import dataclass

from fenlei.core.options import ReadOptions
from fenlei.core.summaries import LabelFormat
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.sniffer import Expected


@dataclass(frozen=True)
class Schema:
    """Training infers it, and a model stores both parts. Prediction and evaluation only apply it."""

    columns: Columns
    labelling: Labelling

    def expected(self, read_options: ReadOptions) -> Expected:
        """What to look for in a later file."""
        columns = self.columns.given(read_options)
        return Expected(columns.names, columns.inputs, classes=self.labelling.known, sheets=columns.sheets)

    @property
    def formats(self) -> dict[str, str]:
        """For each column of numbers or dates, an example of how it writes them."""
        return dict(zip(self.columns.numbers, self.columns.formats, strict=False))

    @property
    def label_format(self) -> LabelFormat:
        labelling = self.labelling
        return LabelFormat(labelling.multilabel, list(labelling.separators), levels=self.columns.levels)
