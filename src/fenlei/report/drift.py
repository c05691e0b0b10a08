"""A result of drift as sections, for the terminal and for a page."""

from collections.abc import Iterator

from fenlei.analysis.drift import DriftResult
from fenlei.decision.drift import MIN_ROWS
from fenlei.report.blocks import Section, Table, Text, Tile, Tiles
from fenlei.report.wording import Words

CLASSES_SHOWN = 15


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
        english = f"It takes {MIN_ROWS} rows to tell drift from chance, and this batch has {rows}."
        yield Text(w(english, f"至少需要 {MIN_ROWS} 条记录才能判断是否漂移，这批数据只有 {rows} 条。"), "lead")
        return
    if not result.drifted:
        english = f"These {rows:,} rows look like those that the model was validated on."
        yield Text(w(english, f"这 {rows:,} 条记录与模型的验证数据相近，未发现漂移。"), "lead")
        english = "Without labels, no check can notice that the same kind of row now belongs in another class."
        yield Text(w(english, "如果数据本身没变，只是分类标准变了，没有标签就无法发现。"), "aside")
        return
    english = f"These {rows:,} rows differ from those that the model was validated on."
    yield Text(w(english, f"这 {rows:,} 条记录与模型的验证数据有明显差异。"), "lead")
    yield from (Text(_sign(sign, result, w)) for sign in result.signs)
    if result.target_precision:
        goal = f"{100 * result.target_precision:g}%"
        text = w(
            f"The promised precision of {goal} may not hold here.", f"承诺的 {goal} 精确率在这批数据上可能达不到。"
        )
    else:
        text = w("The accuracy measured in training may not hold here.", "训练时测得的准确率在这批数据上可能达不到。")
    yield Text(text, "warning")
    yield Text(
        w(
            "Label a random sample of these rows and evaluate the model on it. If it falls short, train again with"
            " them, and add a class for any new subject.",
            "建议随机抽取一部分记录进行标注，再用它们评估模型。如果效果不够，就加入这些记录重新训练，并为新出现的主题增设类别。",
        )
    )


def _sign(sign: str, result: DriftResult, w: Words) -> str:
    if sign == "unfamiliar":
        now, before = f"{result.unfamiliar:.1%}", f"{result.validation.unfamiliar:.1%}"
        return w(
            f"{now} of them are unlike the training rows, against {before} in validation.",
            f"其中 {now} 与训练数据差别较大，验证时这一比例为 {before}。",
        )
    if sign == "confidence":
        now, before = f"{result.confidence:.1%}", f"{result.validation.confidence:.1%}"
        return w(f"Mean confidence fell from {before} to {now}.", f"平均置信度从 {before} 降到了 {now}。")
    if sign == "errors":
        names = w.listed(result.doubtful_classes)
        return w(
            f"Unsure answers have grown in these classes, as they do when a new subject appears: {names}.",
            f"以下类别中把握不足的答案明显增多，这通常意味着出现了新的主题：{names}。",
        )
    if sign == "classes":
        most = result.classes[0]
        name, now, before = w.quoted(most.label), f"{most.share:.1%}", f"{most.validation:.1%}"
        return w(
            f"The mix of classes has changed: {name} went from {before} of the answers to {now}.",
            f"类别构成发生了变化：{name}的占比从 {before} 变为 {now}。",
        )
    return w("As a whole, they are less like the training rows.", "整体来看，这批记录与训练数据的相似程度有所下降。")


def _tiles(result: DriftResult, w: Words) -> Tiles:
    tiles = [
        Tile(title[0].upper() + title[1:], now, w(f"{before} in validation", f"验证时为 {before}"))
        for title, now, before in _measures(result, w)
    ]
    checked = f"{result.validation.rows:,}"
    rows = Tile(w("Rows", "记录数"), f"{result.rows:,}", w(f"{checked} in validation", f"验证时为 {checked}"))
    return Tiles([*tiles, rows])


def _measures(result: DriftResult, w: Words) -> list[tuple[str, str, str]]:
    before = result.validation
    measures = [(w("unfamiliar", "陌生记录占比"), result.unfamiliar, before.unfamiliar)]
    if before.confidence:
        measures.append((w("mean confidence", "平均置信度"), result.confidence, before.confidence))
        measures.append((w.name("coverage"), result.accepted, before.accepted))
    return [(title, f"{now:.1%}", f"{then:.1%}") for title, now, then in measures]


def _figures(result: DriftResult, w: Words) -> Section:
    header = [w.name("measure"), w("these rows", "这批数据"), w("validation", "验证数据")]
    about = w(
        "A difference counts as drift only if it is both more than chance and large enough to matter."
        " Fewer unfamiliar rows or a higher confidence never count.",
        "只有既超出抽样误差、幅度又足够大的差异才算漂移。陌生记录变少或置信度升高不算漂移。",
    )
    return Section(
        w("Beside validation", "与验证数据对比"), [Table(header, _measures(result, w)), Text(about, "aside")]
    )


def _classes(result: DriftResult, w: Words) -> Iterator[Section]:
    if not result.classes:
        return
    header = [w.name("class"), w("these rows", "这批数据"), w("validation", "验证数据"), w("points", "变化（百分点）")]
    rows = [
        [one.label, f"{one.share:.1%}", f"{one.validation:.1%}", f"{100 * (one.share - one.validation):+.1f}"]
        for one in result.classes[:CLASSES_SHOWN]
    ]
    about = w(
        "Each class's share of the model's answers, with the largest changes first. A new subject often swells the"
        " class that is nearest to it.",
        "各类别在模型答案中的占比，变化最大的排在前面。新出现的主题往往会被归入与它最接近的类别，使该类占比上升。",
    )
    yield Section(w("Classes", "类别构成"), [Table(header, rows), Text(about, "aside")])


def _new_terms(result: DriftResult, w: Words) -> Iterator[Section]:
    if not result.new_terms:
        return
    header = [w("term", "词语或取值"), w.name("rows"), w("share", "占比")]
    rows = [[one.term, f"{one.rows:,}", f"{one.rows / result.rows:.1%}"] for one in result.new_terms]
    about = w(
        "The commonest terms and values that the model does not know. Any batch has some.",
        "模型不认识的词语和取值中最常见的一些。任何一批数据都会有少量新词。",
    )
    yield Section(w("New terms", "新出现的词语"), [Table(header, rows), Text(about, "aside")])
