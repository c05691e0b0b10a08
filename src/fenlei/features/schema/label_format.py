"""How a column writes its labels, judged by all its cells: what joins them, how each is spelled, and what is none."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from fenlei.core.headings import heading
from fenlei.core.messages import Message, listed
from fenlei.core.notes.labels import MEANS_NO_LABEL, SPELLINGS_MERGED
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import FILE_NAME
from fenlei.features.label_cells import Cell
from fenlei.features.labels import Labelling
from fenlei.features.schema.joining import LIST_MARKS, WORD_MARKS, find_separators
from fenlei.features.schema.label_notes import NOTES_SHOWN
from fenlei.features.schema.spelling import label_key, missing_labels, spelling_groups
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.taxonomy import Taxonomy

PLURAL_NAMES = ("labels", "tags")


def infer_labelling(
    counts: Mapping[Cell, int],
    read_options: ReadOptions,
    *,
    column: str,
    where: Place,
    taxonomy: Taxonomy | None = None,
) -> tuple[Labelling, list[Message]]:
    """From how many rows have each cell of the `column`; with notes for the summary. `where` begins a question."""
    typed = {cell for cell in counts if isinstance(cell, str) and cell}
    listed_labels = {label for cell in counts if isinstance(cell, tuple) for label in cell}
    missing = () if column == FILE_NAME else missing_labels(typed | listed_labels, read_options.missing_label)
    labelling = Labelling(taxonomy=taxonomy, missing=missing)
    labelled = {cell for cell in typed if not labelling.is_missing(cell)}
    if read_options.label_separator is None:
        plural = heading(column) in PLURAL_NAMES
        marks = _possible_separators(column, taxonomy)
        separators = find_separators(labelled, marks=marks, plural=plural, where=where)
    else:
        separators = (read_options.label_separator,) if read_options.label_separator else ()
    labelling = replace(
        labelling,
        multilabel=bool(separators) or any(isinstance(cell, tuple) for cell in counts),
        separator=next(iter(separators), None),
        other_separators=separators[1:],
    )
    known, notes = _spellings(counts, labelling)
    if markers := sorted(typed - labelled):
        notes.append(MEANS_NO_LABEL(markers=listed(map(repr, markers))))
    return labelling.knowing(known), notes


def _possible_separators(column: str, taxonomy: Taxonomy | None) -> str:
    """A notation splits its own cells, and takes the first number as the class unless the column is called labels."""
    if taxonomy and taxonomy.kind in CLASS_NUMBERS:
        return LIST_MARKS if heading(column) == "labels" else "|"
    if column == FILE_NAME:
        return "|"
    return LIST_MARKS if taxonomy else LIST_MARKS + WORD_MARKS


def _spellings(counts: Mapping[Cell, int], labelling: Labelling) -> tuple[list[str], list[Message]]:
    """One spelling for each label. A scheme's own spellings come first."""
    names: Counter[str] = Counter()
    for cell, count in counts.items():
        for label in labelling.parts(cell):
            for name in labelling.names_in(label):
                names[name] += count
    codes = labelling.taxonomy.codes if labelling.taxonomy else ()
    in_scheme = {label_key(name) for code in codes for name in labelling.names_in(code)}
    groups = [group for group in spelling_groups(names) if not in_scheme or label_key(group[0]) not in in_scheme]
    notes: list[Message] = [
        SPELLINGS_MERGED(label=group[0], spellings=listed(map(repr, group))) for group in groups if len(group) > 1
    ]
    return [group[0] for group in groups], notes[:NOTES_SHOWN]
