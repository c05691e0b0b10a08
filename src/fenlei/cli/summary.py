"""A model's summary in words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

from fenlei.core.json_values import Json
from fenlei.core.messages import Message, listed, tr
from fenlei.core.summaries import LEFT_OUT_REASONS, with_sheet
from fenlei.report.wording import Words

TAKEN_AS = {
    "text": Message("Text: {columns}"),
    "label": Message("Label: {columns}"),
    "id": Message("Id: {columns}"),
    "weight": Message("Weight: {columns}"),
    "number": Message("Numbers: {columns}"),
    "category": Message("Categories: {columns}"),
    "identifier": Message("Left out as identifiers: {columns}"),
    "not an id": Message("Left out, as no id since its values are blank or repeat: {columns}"),
    "empty": Message("Left out as empty: {columns}"),
    "ignore": Message("Ignored: {columns}"),
    "unused": Message("Not used beside the text (add with --feature): {columns}"),
}

PLAIN_NUMBERS = "1234.5"

percent = Words().share


def reading_lines(summary: Json) -> Iterator[str]:
    """What was read, what each column was taken as, and what was left out."""
    yield from map(_source_line, summary["read"])
    columns = defaultdict(list)
    for name, role in summary["columns"].items():
        example = summary.get("formats", {}).get(name, PLAIN_NUMBERS)
        with_example = tr("{column} (as in {example})", column=name, example=example)
        columns[role].append(name if example == PLAIN_NUMBERS else with_example)
    yield from (f"  {line(columns=listed(columns[role], 20))}" for role, line in TAKEN_AS.items() if role in columns)
    if (labels := summary.get("label_format")) and labels["separators"]:
        separators = listed(map(repr, labels["separators"]))
        yield "  " + tr("Several labels a row, joined by {separators}", separators=separators)
    elif labels and labels["multilabel"]:
        yield "  " + tr("Several labels a row")
    for reason, left_out in summary["left_out"].items():
        yield tr(
            "Left out {count:,} row: {reason}",
            "Left out {count:,} rows: {reason}",
            count=left_out["rows"],
            reason=LEFT_OUT_REASONS[reason],
        )
        yield from (f"  {place}" for place in left_out["first"])


def _source_line(source: Json) -> str:
    where = with_sheet(source["source"], source.get("sheet"))
    line = tr(
        "Read {count:,} row from {source}", "Read {count:,} rows from {source}", count=source["rows"], source=where
    )
    return _with_remark(line, listed(source["encodings"])) if source["encodings"] else line


def _with_remark(line: str, remark: object) -> str:
    return tr("{line} ({remark})", line=line, remark=remark)


def training_lines(summary: Json) -> Iterator[str]:
    yield _method_line(summary)
    if "self_training" in summary:
        yield _self_training_line(summary["self_training"])
    if "encoder" in summary:
        yield _encoder_line(summary["encoder"])
    if validation := summary["validation"]:
        yield tr(
            "Validation on {rows:,} rows that it did not see: {score}",
            rows=validation["rows"],
            score=_score(validation),
        )
        if "coverage" in validation:
            yield _coverage_line(validation, target=summary["precision"])
    yield from note_lines(summary)


def _method_line(summary: Json) -> str:
    method = summary["method"]
    if summary["blend"]:
        others = reduce(lambda first, second: tr("{first} and {second}", first=first, second=second), summary["blend"])
        method = tr("{method} with {others} blended in", method=method, others=others)
    line = tr(
        "Trained {method} on {rows:,} rows, {classes:,} classes",
        method=method,
        rows=summary["rows"],
        classes=summary["classes"],
    )
    if not summary["weighting"]:
        return line
    return tr(
        "{line}, {terms:,} terms ({weighting} weights)",
        line=line,
        terms=summary["vocabulary"],
        weighting=summary["weighting"],
    )


def _score(validation: Json) -> str:
    if "accuracy" in validation:
        accuracy, baseline = percent(validation["accuracy"]), percent(validation["commonest_class"])
        return tr("accuracy {accuracy} (commonest class: {baseline})", accuracy=accuracy, baseline=baseline)
    if "on_path" in validation:
        share, depth = percent(validation["on_path"]), validation["mean_depth"]
        return tr("{share} on the right path, mean depth {depth:.1f}", share=share, depth=depth)
    return tr("micro-F1 {score:.4f}", score=validation["micro_f1"])


def _coverage_line(validation: Json, target: float | None) -> str:
    coverage = validation["coverage"]
    if target:
        line = tr(
            "At a target precision of {target:g}, about {coverage:.1%} of rows go through without review",
            target=target,
            coverage=coverage,
        )
    else:
        line = tr("As it stands, about {coverage:.1%} of rows go through without review", coverage=coverage)
    if validation["precision"] is None:
        return line
    return tr("{line}, at a precision of {precision}", line=line, precision=percent(validation["precision"]))


def _self_training_line(done: Json) -> str:
    rows, unlabelled = done["rows"], done["unlabelled"]
    if not rows:
        return tr(
            "None of the {unlabelled:,} unlabelled rows had anything to add to the labelled ones", unlabelled=unlabelled
        )
    if not done["used"]:
        return tr(
            "Learning from {rows:,} unlabelled rows did harm on the validation rows, so the model does without",
            rows=rows,
        )
    if done["distilled"]:
        return tr(
            "It also learned from the encoder's answers for {rows:,} of {unlabelled:,} unlabelled rows",
            rows=rows,
            unlabelled=unlabelled,
        )
    return tr(
        "It also learned from its own answers for {rows:,} of {unlabelled:,} unlabelled rows",
        rows=rows,
        unlabelled=unlabelled,
    )


def _encoder_line(encoder: Json) -> str:
    name = encoder["name"]
    if not encoder["used"]:
        return tr("The encoder {name} did not help on the validation rows, so the model does without it", name=name)
    if "layers" not in encoder:
        return tr("The encoder {name} served only in training, so the model does not need it", name=name)
    return tr(
        "The encoder {name} (layers: {layers}) reads the rows that the terms leave in doubt, about {share:.0%}",
        name=name,
        layers=listed(encoder["layers"]),
        share=encoder["encoded_share"],
    )


def note_lines(summary: Json) -> Iterator[str]:
    return (tr("Note: {note}", note=note) for note in summary["notes"])
