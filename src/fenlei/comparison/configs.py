"""The settings that are compared."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from importlib.util import find_spec
from typing import NamedTuple

from fenlei.core.errors import require
from fenlei.core.features import MANY_CLASSES
from fenlei.core.messages import Message, listed
from fenlei.core.options import TrainOptions
from fenlei.corpus.corpus import Corpus
from fenlei.methods.registry import METHODS, parse_method
from fenlei.training.plan import check_options, default_method

MAX_CONFIGS = 100
FOR_ALL = ("terms", "weighting")  # what can be varied whatever the method


class MethodConfig(NamedTuple):
    name: str
    train_options: TrainOptions
    series: str  # the method whose option is varied
    value: str | None = None


class Range(NamedTuple):
    option: str
    values: list[str]

    @classmethod
    def parse(cls, text: str) -> "Range":
        """From `k=1,5,15` or `k=1..9`."""
        option, _, items = (part.strip() for part in text.replace("，", ",").partition("="))
        values: list[str] = []
        for item in filter(None, map(str.strip, items.split(","))):
            ends = re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", item)
            if ends:
                whole_numbers = range(int(ends[1]), int(ends[2]) + 1)
                values += map(str, whole_numbers[: MAX_CONFIGS + 1])
            else:
                values.append(item)
        require(
            option and values,
            Message("Cannot vary {text!r}. Give an option and values, as in k=1,5,15 or k=1..9.", text=text),
        )
        return cls(option, list(dict.fromkeys(values)))

    def fits(self, spec: str) -> bool:
        names = [field.name.lower() for field in fields(parse_method(spec))]
        return self.option.lower().replace("-", "_") in (*FOR_ALL, *names)

    def config(self, spec: str, train_options: TrainOptions, value: str) -> MethodConfig:
        setting = f"{self.option}={value}"
        if self.option.lower() == "terms":
            selector = (train_options.select or "chi2").partition(":")[0]
            train_options = replace(train_options, select=f"{selector}:{value}")
        elif self.option.lower() == "weighting":
            train_options = replace(train_options, weighting=value)
        else:
            method = f"{spec}{',' if ':' in spec else ':'}{setting}"
            return MethodConfig(method, replace(train_options, method=method), series=spec, value=value)
        return MethodConfig(f"{spec} {setting}", replace(train_options, method=spec), series=spec, value=value)


def suitable(corpus: Corpus, varied: Range | None) -> list[str]:
    """The methods to try when none is named."""
    columns, usual = corpus.columns, default_method(corpus)
    if varied and varied.option.lower() in FOR_ALL:
        return [usual]
    if len(corpus.classes) > MANY_CLASSES:
        names = [usual, "knn"]
    elif columns.text:
        names = [usual, "bayes", "rocchio", "knn"]
    else:
        boost = ["boost"] if find_spec("lightgbm") else []
        names = [
            usual,
            "forest",
            *boost,
            "cart",
            *(() if columns.numbers else ["id3"]),
            "bayes",
            "knn",
            "svm",
            "rocchio",
        ]
    names = [name for name in dict.fromkeys(names) if name in METHODS]
    if varied:
        names = list(filter(varied.fits, names)) or list(filter(varied.fits, METHODS))
        require(
            names,
            Message(
                "No method has the option {option!r}. Vary a method's option, or {others}.",
                option=varied.option,
                others=listed(FOR_ALL),
            ),
        )
    return names


def method_configs(specs: Sequence[str], train_options: TrainOptions, varied: Range | None) -> list[MethodConfig]:
    """Of several methods, one that lacks the varied option takes part once."""
    ranged = [spec for spec in specs if varied and varied.fits(spec)] or specs
    found = []
    for spec in dict.fromkeys(specs):
        if varied and spec in ranged:
            found += [varied.config(spec, train_options, value) for value in varied.values]
        else:
            found.append(MethodConfig(spec, replace(train_options, method=spec), spec))
    require(
        len(found) <= MAX_CONFIGS,
        Message("At most {limit} settings can be compared at once. Give fewer.", limit=MAX_CONFIGS),
    )
    for config in found:
        check_options(config.train_options)
    return found
