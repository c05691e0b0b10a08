"""A result of drift as sections, for the terminal and for a page."""

from collections.abc import Iterator

from fenlei.analysis.drift import DriftResult
from fenlei.core.messages import Message, tr
from fenlei.decision.drift import MIN_ROWS
from fenlei.report.blocks import Section, Table, Text, Tile, Tiles
from fenlei.report.wording import Words

CLASSES_SHOWN = 15

TOO_FEW_ROWS = Message("It takes {needed} rows to tell drift from chance, and this batch has {rows}.")
LIMIT_OF_CHECK = Message("Without labels, no check can notice that the same kind of row now belongs in another class.")
ADVICE = Message(
    "Label a random sample of these rows and evaluate the model on it. "
    "If it falls short, train again with them, and add a class for any new subject."
)


def drift_outline(result: DriftResult, w: Words) -> list[Section]:
    return [
        Section("", [*_summary(result, w), _tiles(result, w)]),
        _figures(result, w),
        *_classes(result, w),
        *_new_terms(result, w),
    ]


def _summary(result: DriftResult, w: Words) -> Iterator[Text]:
    rows = result.rows
    if rows < MIN_ROWS:
        yield Text(str(TOO_FEW_ROWS(needed=MIN_ROWS, rows=rows)), "lead")
        return
    if not result.drifted:
        yield Text(tr("These {rows:,} rows look like those that the model was validated on.", rows=rows), "lead")
        yield Text(str(LIMIT_OF_CHECK), "aside")
        return
    yield Text(tr("These {rows:,} rows differ from those that the model was validated on.", rows=rows), "lead")
    yield from (Text(_sign(sign, result, w)) for sign in result.signs)
    if result.target_precision:
        goal = f"{100 * result.target_precision:g}%"
        text = tr("The promised precision of {goal} may not hold here.", goal=goal)
    else:
        text = tr("The accuracy measured in training may not hold here.")
    yield Text(text, "warning")
    yield Text(str(ADVICE))


def _sign(sign: str, result: DriftResult, w: Words) -> str:
    if sign == "unfamiliar":
        now, before = f"{result.unfamiliar:.1%}", f"{result.validation.unfamiliar:.1%}"
        return tr("{now} of them are unlike the training rows, against {before} in validation.", now=now, before=before)
    if sign == "confidence":
        now, before = f"{result.confidence:.1%}", f"{result.validation.confidence:.1%}"
        return tr("Mean confidence fell from {before} to {now}.", before=before, now=now)
    if sign == "errors":
        names = w.listed(result.doubtful_classes)
        return tr(
            "Unsure answers have grown in these classes, as they do when a new subject appears: {names}.", names=names
        )
    if sign == "classes":
        most = result.classes[0]
        name, now, before = w.quoted(most.label), f"{most.share:.1%}", f"{most.validation:.1%}"
        return tr(
            "The mix of classes has changed: {name} went from {before} of the answers to {now}.",
            name=name,
            before=before,
            now=now,
        )
    return tr("As a whole, they are less like the training rows.")


def _tiles(result: DriftResult, w: Words) -> Tiles:
    tiles = [
        Tile(title[0].upper() + title[1:], now, tr("{before} in validation", before=before))
        for title, now, before in _measures(result, w)
    ]
    checked = f"{result.validation.rows:,}"
    rows = Tile(w.title("rows"), f"{result.rows:,}", tr("{before} in validation", before=checked))
    return Tiles([*tiles, rows])


def _measures(result: DriftResult, w: Words) -> list[tuple[str, str, str]]:
    before = result.validation
    measures = [(tr("unfamiliar rows"), result.unfamiliar, before.unfamiliar)]
    if before.confidence:
        measures.append((tr("mean confidence"), result.confidence, before.confidence))
        measures.append((w.name("coverage"), result.accepted, before.accepted))
    return [(title, f"{now:.1%}", f"{then:.1%}") for title, now, then in measures]


def _figures(result: DriftResult, w: Words) -> Section:
    header = [w.name("measure"), tr("these rows"), tr("validation")]
    about = tr(
        "A difference counts as drift only if it is both more than chance and large enough to matter. "
        "Fewer unfamiliar rows or a higher confidence never count."
    )
    return Section(tr("Beside validation"), [Table(header, _measures(result, w)), Text(about, "aside")])


def _classes(result: DriftResult, w: Words) -> Iterator[Section]:
    if not result.classes:
        return
    header = [w.name("class"), tr("these rows"), tr("validation"), tr("change in points")]
    rows = [
        [one.label, f"{one.share:.1%}", f"{one.validation:.1%}", f"{100 * (one.share - one.validation):+.1f}"]
        for one in result.classes[:CLASSES_SHOWN]
    ]
    about = tr(
        "Each class's share of the model's answers, with the largest changes first. "
        "A new subject often swells the class that is nearest to it."
    )
    yield Section(tr("Mix of classes"), [Table(header, rows), Text(about, "aside")])


def _new_terms(result: DriftResult, w: Words) -> Iterator[Section]:
    if not result.new_terms:
        return
    header = [tr("term or value"), w.name("rows"), tr("share")]
    rows = [[one.term, f"{one.rows:,}", f"{one.rows / result.rows:.1%}"] for one in result.new_terms]
    about = tr("The commonest terms and values that the model does not know. Any batch has some.")
    yield Section(tr("New terms"), [Table(header, rows), Text(about, "aside")])
