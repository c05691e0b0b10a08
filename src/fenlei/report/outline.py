"""A result of evaluate, compare or metrics as sections, with the verdict first."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report import comparison, curves, cutoffs, labels, scores
from fenlei.report.blocks import Block, Section, Text
from fenlei.report.cautions import cautions
from fenlei.report.verdict import label_tiles, label_verdict
from fenlei.report.wording import Words


def outline(result: Result, w: Words) -> list[Section]:
    main = _main(result)
    notes = list(cautions(result, main, w))
    opening = [*_verdict(result, main, w), *(note for note in notes if note.style == "warning")]
    sections = [Section("", [*opening, label_tiles(main, w) if main else scores.score_tiles(result, w)])]
    if "methods" in result:
        sections += [
            *comparison.ranking(result, w),
            *comparison.option_curve(result, w),
            *comparison.differences(result, w),
        ]

    def of_main(found: Iterator[Section]) -> list[Section]:
        """Of several methods, only the best is gone into, and only on the page."""
        if "methods" not in result:
            return list(found)
        return [Section(f"{section.title} · {main['method']}", section.blocks, brief=False) for section in found]

    if main:
        sections += of_main(labels.levels(main, w)) + of_main(labels.heat_map(main, w))
    sections += curves.curves(result, main, w)
    if "scores" in result:
        sections += [*scores.score_table(result, w), *cutoffs.cutoff_table(result, w)]
    if "methods" not in result:
        sections += comparison.differences(result, w)
    if main:
        sections += of_main(labels.positive_class(main, result.get("positive"), w))
        for part in labels.mistakes, labels.by_class, labels.overall, curves.routing:
            sections += of_main(part(main, w))
    remarks = [note for note in notes if note.style != "warning"]
    return sections + [Section(w("Notes", "说明"), remarks)] * bool(remarks)


def findings(result: Result) -> list[str]:
    """The verdict and the notes, as English sentences."""
    main, w = _main(result), Words()
    return [block.text for block in (*_verdict(result, main, w), *cautions(result, main, w)) if isinstance(block, Text)]


def _main(result: Result) -> Result:
    """The part that judges labels: of several methods, the best."""
    return result["methods"][0] if "methods" in result else result if "classes" in result else {}


def _verdict(result: Result, main: Result, w: Words) -> Iterator[Block]:
    if main:
        yield from (comparison.contest_verdict if "methods" in result else label_verdict)(result, w)
    if "scores" in result:
        yield from scores.score_verdict(result, w, "plain" if main else "lead")
        best, _ = scores.best_score(result)
        yield from comparison.lead_over_others(result, best, "auc", w)
        yield from cutoffs.cutoff_verdict(result, best, w)
