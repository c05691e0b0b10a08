"""A result's dict, as the report words it."""

from fenlei.core.json_values import from_json
from fenlei.core.language import using_language
from fenlei.evaluation.results import Evaluation
from fenlei.report import outline
from fenlei.report.wording import Words


def findings(result):
    return outline.findings(from_json(Evaluation, result))


def sections_of(result, language):
    with using_language(language):
        return outline.outline(from_json(Evaluation, result), Words())
