"""Label Studio's full export: tasks that each hold their data and their annotations."""

from dataclasses import dataclass
from statistics import multimode
from typing import Any

from fenlei.core.headings import unique
from fenlei.formats.annotation_tools import chosen
from fenlei.formats.values import one_or_list

Object = dict[str, Any]


@dataclass(frozen=True)
class Tasks:
    rows: list[Object]  # the id, the data's keys, and a column for each question that annotators answered
    roles: dict[str, str]
    ties: int  # how many answers are blank because the annotators were evenly divided


def are_tasks(objects: list[Object]) -> bool:
    """Tasks that are yet to be imported have no annotations, and little else."""
    return bool(objects) and all(
        isinstance(task.get("data"), dict)
        and ("annotations" in task or "completions" in task or task.keys() <= {"id", "data", "meta", "predictions"})
        for task in objects
    )


def flattened(tasks: list[Object]) -> Tasks:
    votes = list(map(_votes, tasks))
    questions = list(dict.fromkeys(question for own in votes for question in own))
    keys = list(dict.fromkeys(key for task in tasks for key in task["data"]))
    names = dict(zip(keys, unique(keys, questions), strict=True))  # imported labels give way to the annotators'
    rows, ties = [], 0
    for task, own in zip(tasks, votes, strict=True):
        row = {"id": task["id"]} if "id" in task else {}
        row |= {names[key]: value for key, value in task["data"].items()}
        for question, answers in own.items():
            answer, *rivals = answers if len(answers) == 1 else multimode(answers)
            row[question] = None if rivals else one_or_list(list(answer))
            ties += bool(rivals)
        rows.append(row)
    return Tasks(rows, {questions[0]: "label"} if len(questions) == 1 else {}, ties)


def _votes(task: Object) -> dict[str, list[tuple[str, ...]]]:
    """The answers to each question. An annotation that is marked as ground truth overrules the others."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    annotations = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    votes: dict[str, list[tuple[str, ...]]] = {}
    for annotation in [each for each in annotations if each.get("ground_truth")] or annotations:
        for result in _objects(annotation.get("result")):
            if labels := chosen(result.get("value")):
                votes.setdefault(str(result.get("from_name", "label")), []).append(tuple(sorted(labels)))
    return votes


def _objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
