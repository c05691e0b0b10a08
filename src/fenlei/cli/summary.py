"""A model's summary in words."""

from collections import defaultdict
from collections.abc import Iterator

from fenlei.core.errors import counted
from fenlei.core.json_values import Json
from fenlei.core.messages import listed
from fenlei.core.summaries import with_sheet
from fenlei.report.wording import Words

TAKEN_AS = {
    "text": "Text",
    "label": "Label",
    "id": "Id",
    "weight": "Weight",
    "number": "Numbers",
    "category": "Categories",
    "identifier": "Left out as identifiers",
    "not an id": "Left out, as no id since its values are blank or repeat",
    "empty": "Left out as empty",
    "ignore": "Ignored",
    "unused": "Not used beside the text (add with --feature)",
}

PLAIN_NUMBERS = "1234.5"

percent = Words().share


def reading_lines(summary: Json) -> Iterator[str]:
    """What was read, what each column was taken as, and what was left out."""
    for source in summary["read"]:
        encodings = f" ({listed(source['encodings'])})" if source["encodings"] else ""
        where = with_sheet(source["source"], source.get("sheet"))
        yield f"Read {counted(source['rows'], 'row')} from {where}{encodings}"
    columns = defaultdict(list)
    for name, role in summary["columns"].items():
        example = summary.get("formats", {}).get(name, PLAIN_NUMBERS)
        columns[role].append(name if example == PLAIN_NUMBERS else f"{name} (as in {example})")
    yield from (f"  {title}: {listed(columns[role], 20)}" for role, title in TAKEN_AS.items() if role in columns)
    if (labels := summary.get("label_format")) and labels["separators"]:
        yield f"  Several labels a row, joined by {listed(map(repr, labels['separators']))}"
    elif labels and labels["multilabel"]:
        yield "  Several labels a row"
    for reason, note in summary["left_out"].items():
        yield f"Left out {counted(note['rows'], 'row')}: {reason}"
        yield from (f"  {place}" for place in note["first"])


def training_lines(summary: Json) -> Iterator[str]:
    terms = f", {summary['vocabulary']:,} terms ({summary['weighting']} weights)" if summary["weighting"] else ""
    blend = f" with {' and '.join(summary['blend'])} blended in" if summary["blend"] else ""
    yield f"Trained {summary['method']}{blend} on {summary['rows']:,} rows, {summary['classes']:,} classes{terms}"
    if "self_training" in summary:
        yield _self_training_line(summary["self_training"])
    if "encoder" in summary:
        yield _encoder_line(summary["encoder"])
    if checked := summary["validation"]:
        if "accuracy" in checked:
            score = f"accuracy {percent(checked['accuracy'])} (commonest class: {percent(checked['commonest_class'])})"
        elif "on_path" in checked:
            score = f"{percent(checked['on_path'])} on the right path, mean depth {checked['mean_depth']:.1f}"
        else:
            score = f"micro-F1 {checked['micro_f1']:.4f}"
        yield f"Validation on {checked['rows']:,} rows that it did not see: {score}"
        if "coverage" in checked:
            rule = f"At a target precision of {summary['precision']:g}" if summary["precision"] else "As it stands"
            reached = f", at a precision of {percent(checked['precision'])}" if checked["precision"] is not None else ""
            yield f"{rule}, about {checked['coverage']:.1%} of rows go through without review{reached}"
    yield from note_lines(summary)


def _self_training_line(done: Json) -> str:
    rows, unlabelled = done["rows"], done["unlabelled"]
    if not rows:
        return f"None of the {unlabelled:,} unlabelled rows had anything to add to the labelled ones"
    if not done["used"]:
        return f"Learning from {rows:,} unlabelled rows did harm on the validation rows, so the model does without"
    if done["distilled"]:
        return f"It also learned from the encoder's answers for {rows:,} of {unlabelled:,} unlabelled rows"
    return f"It also learned from its own answers for {rows:,} of {unlabelled:,} unlabelled rows"


def _encoder_line(encoder: Json) -> str:
    name = encoder["name"]
    if not encoder["used"]:
        return f"The encoder {name} did not help on the validation rows, so the model does without it"
    if "layers" not in encoder:
        return f"The encoder {name} served only in training, so the model does not need it"
    layers, share = listed(encoder["layers"]), encoder["encoded_share"]
    return f"The encoder {name} (layers: {layers}) reads the rows that the terms leave in doubt, about {share:.0%}"


def note_lines(summary: Json) -> Iterator[str]:
    return (f"Note: {note}" for note in summary["notes"])
