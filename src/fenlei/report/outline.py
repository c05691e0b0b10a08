"""A result of evaluate, compare or metrics as sections, with the summary first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fenlei.core.messages import tr
from fenlei.evaluation.results import Evaluation
from fenlei.report import branches, cautions, comparison, curves, labels, scores
from fenlei.report.blocks import Section, Text
from fenlei.report.heat_map import heat_map
from fenlei.report.summary import label_summary, label_tiles
from fenlei.report.views import HierarchicalView, MethodView, view_of
from fenlei.report.wording import Words


def outline(result: Evaluation, w: Words) -> list[Section]:
    result, view, w = _prepared(result, w)
    target = None if result.ranking else result.target_precision
    tiles = label_tiles(view, target) if view else scores.score_tiles(result, w)
    sections = [Section("", [*_summary(result, view, w), tiles])]
    if result.ranking:
        sections += comparison.ranking(result, result.ranking, w)
        sections += comparison.option_curve(result, result.ranking, w)
        sections += comparison.differences(result, w)
    if view:
        sections += _of_best(result, [*view.levels(), *heat_map(view)])
    sections += curves.curves(result, w)
    sections += scores.score_sections(result, w)
    if not result.ranking:
        sections += comparison.differences(result, w)
    if view:
        sections += _of_best(result, _tables(view, result.positive))
    if notes := [Text(note) for note in cautions.notes(result, view, w)]:
        sections.append(Section(tr("Notes"), notes))
    return sections


def findings(result: Evaluation) -> list[str]:
    """The summary and the notes, as sentences."""
    result, view, w = _prepared(result, Words())
    return [*(block.text for block in _summary(result, view, w)), *cautions.notes(result, view, w)]


def _prepared(result: Evaluation, w: Words) -> tuple[Evaluation, MethodView | None, Words]:
    """With the view of the best method, if there is one, and words that know its classes' names."""
    if result.best is None:
        return result, None, w
    w = replace(w, class_names=result.best.class_names or {})
    return _with_score_named(result), view_of(result.best, w), w


def _with_score_named(result: Evaluation) -> Evaluation:
    """One model's only score is its probability, whose key in JSON is English."""
    if not (result.scores and result.is_of_one_model):
        return result
    named = {tr("probability"): result.scores.scores[result.scores.best]}
    return replace(result, scores=replace(result.scores, scores=named))


def _tables(view: MethodView, positive: str | None) -> Iterator[Section]:
    """The tables of flat classes would count an answer above the true class as wrong, so a tree has its own."""
    if isinstance(view, HierarchicalView):
        yield from labels.mistakes(view)
        yield from branches.by_class(view)
        yield from branches.overall(view)
    else:
        yield from labels.positive_class(view, positive)
        yield from labels.mistakes(view)
        yield from labels.by_class(view)
        yield from labels.overall(view)
    yield from curves.routing(view)


def _summary(result: Evaluation, view: MethodView | None, w: Words) -> Iterator[Text]:
    if view and result.ranking:
        yield from comparison.ranking_summary(result, result.ranking, view)
    elif view:
        yield from label_summary(view, result.target_precision)
    yield from scores.score_summary(result, w)
    yield from (Text(warning, "warning") for warning in cautions.warnings(result, w))


def _of_best(result: Evaluation, sections: Iterable[Section]) -> list[Section]:
    """Of several methods, only the best is gone into, and only on the page."""
    if not result.ranking:
        return list(sections)
    best = result.ranking.methods[0].method
    return [Section(f"{section.title} · {best}", section.blocks, brief=False) for section in sections]
