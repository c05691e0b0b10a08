"""The sections on one set of labels."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import HeatMap, Mistake, Mistakes, Section, Table, Text
from fenlei.report.verdict import mistake_title
from fenlei.report.wording import Words

MAPPED = 16  # classes in the heat map
LISTED = 500  # in the table
AVERAGES = ("micro", "macro", "weighted")
OVERALL = ("accuracy", "balanced_accuracy", "macro_f1", "weighted_f1", "mcc", "kappa")
OVERALL_MULTILABEL = ("micro_f1", "macro_f1", "weighted_f1", "document_f1", "exact_match")
HIERARCHICAL = ("hierarchical_precision", "hierarchical_recall", "hierarchical_f1", "mean_depth", "mean_true_depth")
POOLED = ("macro_auc", "weighted_auc", "micro_auc", "macro_average_precision", "micro_break_even")
RATES = ("precision", "recall", "specificity", "false_positive_rate", "negative_predictive_value", "f1", "f_beta")


def heat_map(result: Result, w: Words) -> Iterator[Section]:
    if "confusion" not in result:
        return
    matrix = result.get("top_level_confusion") or result["confusion"]
    names = classes = sorted({*matrix, *(answer for own in matrix.values() for answer in own)} - {""})
    if len(classes) > MAPPED:
        pairs = sorted((-size, truth, answer) for truth, own in matrix.items() for answer, size in own.items())
        confused = (name for _, truth, answer in pairs if answer not in (truth, "") for name in (truth, answer))
        names = list(dict.fromkeys([*confused, *classes]))[:MAPPED]
    truths = [name for name in names if name in matrix]
    names = sorted(names, key=lambda name: name not in matrix)
    columns = [(name, [matrix[truth].get(name, 0) for truth in truths]) for name in names]
    shown = {"", *names}
    rest = [sum(size for answer, size in matrix[truth].items() if answer not in shown) for truth in truths]
    extras = (w.name("others"), rest), (w.name("no answer"), [matrix[truth].get("", 0) for truth in truths])
    answers, cells = zip(*columns, *(extra for extra in extras if any(extra[1])), strict=True)
    how = w(
        "Each row is a true class and each column an answer. Green is right and red is wrong; "
        "the darker a cell, the larger its share of the row.",
        "每行是一个真实类别，每列是一种预测结果。绿色为判对，红色为判错；颜色越深，占该行的比例越大。",
    )
    part = w(
        f"These are the {MAPPED} of {len(classes):,} classes that are most confused with each other.",
        f"共 {len(classes):,} 个类别，这里列出彼此混淆最多的 {MAPPED} 个。",
    )
    blocks = [Text(part)] * (len(classes) > MAPPED) + [Text(how, "aside")]
    grid = HeatMap(w("truth \\ answer", "真实 \\ 预测"), truths, answers, list(zip(*cells, strict=True)))
    title = (
        w("Confusion at the top level", "一级类目的混淆矩阵")
        if "levels" in result
        else w("Confusion matrix", "混淆矩阵")
    )
    yield Section(title, [*blocks, grid], brief=len(classes) <= MAPPED)


def overall(result: Result, w: Words) -> Iterator[Section]:
    keys = OVERALL_MULTILABEL if result["multilabel"] else OVERALL
    rows = [_measure(result, key, w) for key in keys]
    guess = w("  always the commonest class", "　一律猜最常见类别"), w.share(result["commonest_class"]["accuracy"]), ""
    rows.insert(len(rows) if result["multilabel"] else 1, guess)
    for key, value in result.get("ranking", {}).items():
        if result["multilabel"]:
            rows.append((key.replace("p@", "P@").replace("f1", "F1").replace("dcg", "DCG"), w.share(value), ""))
        elif key.startswith("recall") and int(depth := key[-1]) < len(result["classes"]):
            rows.append((w(f"true class in the top {depth}", f"前 {depth} 个候选的命中率"), w.share(value), ""))
    pooled = result.get("against_rest", {})
    rows += [(w.name(key), w.figure(key, pooled[key]), "") for key in POOLED if key in pooled]
    if "calibration_error" in result:
        rows.append((w.name("calibration_error"), w.figure("calibration_error", result["calibration_error"]), ""))
    yield Section(w("Overall", "总体指标"), [Table([w.name(key) for key in ("measure", "value", "interval")], rows)])


def positive_class(result: Result, label: str | None, w: Words) -> Iterator[Section]:
    if own := result["classes"].get(label):
        cells = [(key.upper(), f"{own[key]:,}", "") for key in ("tp", "fp", "fn", "tn")]
        rates = [(_rate_name(key, result, w), *_measure(own, key, w)[1:]) for key in RATES if key in own]
        table = Table([w.name(key) for key in ("measure", "value", "interval")], cells + rates)
        yield Section(w(f"{w.quoted(label)} against the rest", f"以{w.quoted(label)}为正类"), [table])


def levels(result: Result, w: Words) -> Iterator[Section]:
    if "levels" not in result:
        return
    header = w("level", "层级"), w.name("rows"), w.name("accuracy"), w.name("interval")
    rows = [(str(own["level"]), f"{own['rows']:,}", *_measure(own, "accuracy", w)[1:]) for own in result["levels"]]
    how = w(
        "A level's accuracy is that of its likeliest class, over the rows whose true class lies that deep. "
        "The hierarchical measures count every class on the way down to an answer.",
        "各层级的准确率按该层概率最高的类目计算，只统计真实类别达到该层的记录。层级指标则把通往答案的每一级类目都计算在内。",
    )
    summed = Table(
        [w.name("measure"), w.name("value")], [(w.name(key), w.figure(key, result[key])) for key in HIERARCHICAL]
    )
    yield Section(w("By level", "各层级的表现"), [Text(how, "aside"), Table(header, rows), summed])


def mistakes(result: Result, w: Words) -> Iterator[Section]:
    def named(example: Result) -> str:
        sure = example.get("confidence")
        return f"#{example['id']}" + (w(f" · {sure:.0%} sure", f" · 置信度 {sure:.0%}") if sure else "")

    found = [
        Mistake(
            mistake_title(mistake, result["multilabel"], w),
            w.rows(mistake["rows"]),
            [(named(example), example["text"]) for example in mistake["examples"]],
        )
        for mistake in result.get("confusions", ())
    ]
    if found:
        yield Section(w("Commonest mistakes", "最常见的错误"), [Mistakes(found)])


def by_class(result: Result, w: Words) -> Iterator[Section]:
    classes, curves = result["classes"], result.get("against_rest", {}).get("classes", {})
    keys = [key for key in ("precision", "recall", "specificity", "f1", "f_beta") if f"micro_{key}" in result]
    names = sorted(classes, key=lambda name: -classes[name]["support"])[:LISTED]
    header = [w.name("class"), w.name("rows"), *(_rate_name(key, result, w) for key in keys)]
    header += [w("95% interval of F1", "F1 的 95% 置信区间"), *["AUC"] * bool(curves)]
    rows = [
        [
            w.name(kind),
            "",
            *(w.share(result[f"{kind}_{key}"]) for key in keys),
            w.interval("f1", result[f"{kind}_f1_ci"]),
        ]
        + [w.figure("auc", result.get("against_rest", {}).get(f"{kind}_auc"))] * bool(curves)
        for kind in AVERAGES
    ]
    rows += [
        [name, f"{classes[name]['support']:,}", *(w.share(classes[name][key]) for key in keys)]
        + [w.interval("f1", classes[name]["f1_ci"])]
        + [w.figure("auc", curves.get(name, {}).get("auc"))] * bool(curves)
        for name in names
    ]
    how = w(
        "Precision: of the rows given a class, the share that truly have it. Recall: of the rows that have it, "
        "the share found. Specificity: of the other rows, the share rightly not given it. F1 balances the first two.",
        "精确率：判为某类的记录中，确实属于该类的比例。召回率：属于该类的记录中，被找出来的比例。"
        "特异度：不属于该类的记录中，没有被误判进来的比例。F1 是精确率与召回率的调和平均。",
    )
    part = w(
        f" These are {LISTED} of {len(classes):,}; --json gives them all.",
        f"共 {len(classes):,} 个类别，这里列出最大的 {LISTED} 个；加 --json 可得到全部。",
    )
    how += w(" The largest classes come first.", "类别按条数从多到少排列。")
    blocks = [Text(how + part * (len(classes) > LISTED), "aside")]
    yield Section(w("By class", "各类别的表现"), [*blocks, Table(header, rows)])


def _measure(result: Result, key: str, w: Words) -> tuple[str, str, str]:
    bounds = result[f"{key}_ci"]
    return w.name(key), w.figure(key, result[key]), w.interval(key, bounds) if bounds else ""


def _rate_name(key: str, result: Result, w: Words) -> str:
    return f"F{result['beta']:g}" if key == "f_beta" else w.name(key)
